// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The log's variables, and ASCEND_LAUNCH_BLOCKING. */
#include <fcntl.h>

#include "samples.h"

BARE_FIXTURE

struct printed {
	char out[16 * KiB];
	char err[4 * KiB];
};

static void read_all(int fd, char *text, size_t size)
{
	text[max(pread(fd, text, size - 1, 0), 0)] = '\0';
	close(fd);
}

/* Runs @body in a life of the library, with variables that are given as NAME=VALUE. */
static const struct printed *run_with(TEST_STATE, void (*body)(TEST_STATE), const char *first,
				      const char *second)
{
	int out = memfd_create("out", 0), err = memfd_create("err", 0);
	static struct printed printed;
	pid_t child;

	fflush(nullptr);
	child = fork_child();
	if (!child) {
		dup2(out, STDOUT_FILENO);
		dup2(err, STDERR_FILENO);
		setenv("HOME", scratch_directory, 1);
		for (const char *const *variable = (const char *[]){ first, second, nullptr };
		     *variable; variable++)
			putenv((char *)*variable);
		open_device(_metadata);
		body(_metadata);
		ASSERT_OK(aclFinalize());
		_exit(0);
	}
	EXPECT_EQ(0, wait_status(child));
	read_all(out, printed.out, sizeof(printed.out));
	read_all(err, printed.err, sizeof(printed.err));
	return &printed;
}

static void log_at_each_level(TEST_STATE)
{
	for (aclLogLevel level = ACL_DEBUG; level <= ACL_ERROR; level++)
		ACL_APP_LOG(level, "level %d%s\n", level, "\x1b[2J\n[ERROR] forged");
	aclrtSetDevice(9);
}

TEST_F(bare, a_run_without_errors_prints_and_writes_nothing)
{
	const struct printed *printed = run_with(_metadata, expect_device_works, nullptr, nullptr);
	const char *output;

	EXPECT_TRUE(!*printed->out && !*printed->err);
	printed = run_with(_metadata, log_at_each_level, nullptr, nullptr);
	EXPECT_STREQ("", printed->out);
	EXPECT_CONTAINS(printed->err, "log_at_each_level: level 3?[2J?[ERROR] forged\n");
	EXPECT_EQ(strchr(printed->err, '\n'), strrchr(printed->err, '\n'));
	EXPECT_NE(0, shell(&output, "ls %s/ascend", scratch_directory));
}

TEST_F(bare, levels)
{
	static const char *const lines[] = { "[DEBUG] APP(", "[INFO] APP(", "[WARNING] APP(",
					     "[ERROR] APP(" };
	static char setting[] = "ASCEND_GLOBAL_LOG_LEVEL=0";

	for (int level = 0; level <= 4; level++) {
		const struct printed *printed;

		setting[strlen(setting) - 1] = (char)('0' + level);
		printed = run_with(_metadata, log_at_each_level, setting,
				   "ASCEND_SLOG_PRINT_TO_STDOUT=1");
		for (int line = 0; line < 4; line++)
			EXPECT_EQ(line >= level, !!strstr(printed->out, lines[line]));
		EXPECT_EQ(level == 0, !!strstr(printed->out, "aclrtSetDevice: called"));
		EXPECT_EQ(level <= 1, !!strstr(printed->out, "device 0 is davinci0"));
		EXPECT_EQ(level <= 3, !!strstr(printed->out, "aclrtSetDevice: deviceId is 9"));
		EXPECT_STREQ("", printed->err);
	}
	EXPECT_CONTAINS(run_with(_metadata, expect_device_works, "ASCEND_GLOBAL_LOG_LEVEL=debug",
				 nullptr)
				->err,
			"LEVEL=debug is ignored");
}

TEST_F(bare, files)
{
	static char setting[PATH_MAX];
	const char *output;

	snprintf(setting, sizeof(setting), "ASCEND_PROCESS_LOG_PATH=%s/new/my logs",
		 scratch_directory);
	EXPECT_STREQ("", run_with(_metadata, log_at_each_level, setting, nullptr)->err);
	shell(&output, "cat %s/new/my\\ logs/debug/plog/plog-*.log", scratch_directory);
	EXPECT_CONTAINS(output, "[ERROR] ASCENDCL(");

	run_with(_metadata, log_at_each_level, "ASCEND_GLOBAL_LOG_LEVEL= 2\r", nullptr);
	shell(&output, "cat %s/ascend/log/debug/plog/plog-*.log", scratch_directory);
	EXPECT_CONTAINS(output, "[WARNING] APP(");

	output = run_with(_metadata, log_at_each_level, "ASCEND_PROCESS_LOG_PATH=/dev/null/x",
			  nullptr)
			 ->err;
	EXPECT_CONTAINS(output, "cannot write the log /dev/null/x");
	EXPECT_CONTAINS(output, "level 3");
}

static void leave_a_fault(TEST_STATE)
{
	ASSERT_OK(LAUNCH(SAMPLE("illegal"), 1, nullptr, 0));
	ASSERT_OK(aclrtResetDevice(0));
}

TEST_F(bare, a_fault_that_no_call_returned_is_logged)
{
	EXPECT_CONTAINS(run_with(_metadata, leave_a_fault, nullptr, nullptr)->err,
			"no synchronise reported that kernel illegal");
}

TEST_F(bare, blocking_launches)
{
	aclrtStream stream;
	aclrtEvent gate;
	uint64_t *word;

	setenv("ASCEND_LAUNCH_BLOCKING", "1", 1);
	open_device(_metadata);
	word = pinned_memory(_metadata, 8);
	append_digit(_metadata, nullptr, word, 1);
	EXPECT_EQ(1, *word);
	EXPECT_ERROR(EXCEPTION, LAUNCH(SAMPLE("illegal"), 1, nullptr, 0),
		     "aclrtLaunchKernel: kernel illegal");

	/* Not where that would hang a correct program. */
	stream = new_stream(_metadata);
	gate = hold_up(_metadata, stream);
	append_digit(_metadata, stream, word, 2);
	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeStream(stream));
	EXPECT_EQ(12, *word);
}

TEST_HARNESS_MAIN
