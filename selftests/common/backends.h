/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Makes the backend a variant of a fixture, and keeps a test apart from the rest of the machine. */
#ifndef SELFTESTS_BACKENDS_H
#define SELFTESTS_BACKENDS_H

#include <ftw.h>
#include <kselftest_harness.h>
#include <limits.h>
#include <sys/prctl.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include "insist.h"
#include "libruntime/common/util.h"

/* The harness's 30 s are too few on the debug kernel, when that is emulated. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 120

#define KiB ((size_t)1 << 10)
#define MiB ((size_t)1 << 20)
#define GiB ((size_t)1 << 30)

#define NPU_SMI BUILD "/Ascend/driver/tools/npu-smi"

/* clang-format off */
#define BACKEND_VARIANTS(fixture) \
	FIXTURE_VARIANT(fixture) { const char *backend; }; \
	FIXTURE_VARIANT_ADD(fixture, embedded) { "embedded" }; \
	FIXTURE_VARIANT_ADD(fixture, kernel) { "kernel" }
/* clang-format on */

/* Helpers that assert take this first. */
#define TEST_STATE struct __test_metadata *_metadata

static char scratch_directory[] = "/dev/shm/vdavinci-test.XXXXXX";

static inline bool is_kernel_backend(void)
{
	return !strcmp(getenv("VDAVINCI_BACKEND") ?: "", "kernel");
}

/* Two devices of 256 MiB, as the suite loads the module with. */
#define BEGIN_TEST(backend)                                                            \
	do {                                                                           \
		setenv("VDAVINCI_BACKEND", backend, 1);                                \
		if (is_kernel_backend() && !getenv("VDAVINCI_MODULE"))                 \
			SKIP(return, "the module is loaded only inside tools/vm/run"); \
		ASSERT_NE(NULL, mkdtemp(scratch_directory));                           \
		setenv("VDAVINCI_STATS_DIR", scratch_directory, 1);                    \
		setenv("XDG_CACHE_HOME", scratch_directory, 1);                        \
		setenv("VDAVINCI_DEVICES", "2", 1);                                    \
		setenv("VDAVINCI_MEMORY_MB", "256", 1);                                \
		unsetenv("VDAVINCI_SOC");                                              \
	} while (0)

#define DEVICE_MEMORY (256 * MiB)

static inline int remove_entry(const char *path, const struct stat *status, int kind,
			       struct FTW *walk)
{
	return remove(path);
}

static inline void end_test(TEST_STATE)
{
	nftw(scratch_directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
#ifdef __SANITIZE_ADDRESS__
	/* The harness leaves by _exit(), which would skip this. */
	EXPECT_EQ(0, __lsan_do_recoverable_leak_check());
#endif
}

/* Writes a file in the scratch directory. The path lasts until the next call. */
static inline const char *scratch_file(TEST_STATE, const char *name, const void *bytes, size_t size)
{
	static char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", scratch_directory, name);
	file = fopen(path, "we");
	ASSERT_NE(NULL, file);
	EXPECT_EQ(size, fwrite(bytes, 1, size, file));
	EXPECT_EQ(0, fclose(file));
	return path;
}

/* Seeded, so that each test sees the same numbers on every run. */
static inline uint64_t random_bits(void)
{
	static thread_local uint64_t state;
	uint64_t z = state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

static inline int random_between(int low, int high)
{
	return low + (int)(random_bits() % (high - low + 1));
}

/* Emulated arithmetic is hundreds of times slower, so the VM gets fewer random cases. */
static inline int repeats(int on_host, int in_vm)
{
	return getenv("VDAVINCI_MODULE") ? in_vm : on_host;
}

/* Polls for what another thread or process is about to bring about. */
#define ASSERT_SOON(condition)                                                      \
	do {                                                                        \
		uint64_t give_up = monotonic_ns() + 20 * NSEC_PER_SEC;              \
                                                                                    \
		while (!(condition) && monotonic_ns() < give_up)                    \
			usleep(1000);                                               \
		ASSERT_LT(monotonic_ns(), give_up) TH_LOG("never: %s", #condition); \
	} while (0)

#define EXPECT_CONTAINS(text, part)                                                           \
	do {                                                                                  \
		const char *whole = (text) ?: "(nothing)";                                    \
                                                                                              \
		EXPECT_NE(NULL, strstr(whole, part)) TH_LOG("no \"%s\" in: %s", part, whole); \
	} while (0)

/* The child does not outlive the test. It never gives -1, which kill() takes for every process. */
static inline pid_t fork_child(void)
{
	pid_t child = fork();

	INSIST(child >= 0);
	if (!child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return child;
}

static inline int wait_status(pid_t child)
{
	int status = -1;

	waitpid(child, &status, 0);
	return status;
}

/* Runs a shell command. Its stdout and stderr are in @output, which lasts until the next call. */
[[gnu::format(printf, 2, 3)]] static inline int shell(const char **output, const char *format, ...)
{
	static char text[64 * KiB];
	char command[4 * KiB] = "exec 2>&1; ";
	size_t length = strlen(command);
	va_list args;
	FILE *pipe;
	int status;

	va_start(args, format);
	vsnprintf(command + length, sizeof(command) - length, format, args);
	va_end(args);
	*output = text;
	pipe = popen(command, "re");
	if (!pipe)
		return -1;
	text[fread(text, 1, sizeof(text) - 1, pipe)] = '\0';
	status = pclose(pipe);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* No user of it, no device memory, no other memory and no thread. */
static inline void expect_module_idle(TEST_STATE)
{
	const char *output;

	shell(&output,
	      "cat /sys/module/vdavinci/refcnt; sort -u /sys/class/vdavinci/*/memory_used_bytes;"
	      "grep -h vdavinci /proc/vmallocinfo /proc/[0-9]*/comm 2>/dev/null");
	EXPECT_STREQ("0\n0\n", output);
}

#endif
