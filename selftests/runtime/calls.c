// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Every call in the manual's table, with arguments that make no sense. */
#include <dlfcn.h>

#include "samples.h"

BARE_FIXTURE

typedef aclError any_call(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
			  uintptr_t, uintptr_t, uintptr_t, uintptr_t);

struct call {
	char name[64];
	bool supported;
	any_call *function;
};

static struct call calls[400];
static size_t call_count;

/* toolkit.sh checks that the table has each call of the headers, once. */
static void read_table(TEST_STATE)
{
	FILE *manual = fopen(TOP "/Documentation/runtime-calls.md", "re");
	char line[2048];

	ASSERT_NE(NULL, manual);
	while (fgets(line, sizeof(line), manual)) {
		bool supported = strstr(line, "| yes |");

		if (!supported && !strstr(line, "| no |"))
			continue;
		for (const char *name = line; (name = strstr(name, "`acl")); name++) {
			struct call *call = &calls[call_count++];

			ASSERT_EQ(1, sscanf(name, "`%63[A-Za-z0-9]", call->name));
			call->supported = supported;
			call->function = (any_call *)dlsym(RTLD_DEFAULT, call->name);
			ASSERT_NE(NULL, call->function) TH_LOG("%s", call->name);
		}
	}
	fclose(manual);
	ASSERT_GT(call_count, 200);
}

/*
 * Its message, or "". The calling convention lets a function ignore arguments that it does not
 * have.
 */
[[gnu::no_sanitize("undefined")]] static const char *call_with(const struct call *call,
							       const uintptr_t *a, aclError *result)
{
	aclGetRecentErrMsg();
	*result = call->function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]);
	return aclGetRecentErrMsg() ?: "";
}

static void restart(TEST_STATE)
{
	aclFinalize();
	open_device(_metadata);
}

TEST_F(bare, the_table_says_which_calls_are_supported)
{
	read_table(_metadata);
	for (size_t i = 0; i < call_count; i++) {
		const struct call *call = &calls[i];
		const char *message;
		aclError result;

		if (aclrtSetDevice(0))
			restart(_metadata);
		message = call_with(call, (uintptr_t[10]){}, &result);
		EXPECT_EQ(!call->supported, !!strstr(message, "this call is not supported"))
		TH_LOG("%s", call->name);
		if (!call->supported) {
			EXPECT_CONTAINS(message, call->name);
			EXPECT_CONTAINS(message, "207000");
		}
	}
}

/* Each of these returns what it was asked, whatever has happened to the process. */
static bool needs_no_state(const char *name)
{
	return strstr(
		" aclGetRecentErrMsg aclAppLog aclDataTypeSize aclFloat16ToFloat aclFloatToFloat16 aclextReportError aclextBeginCall aclextEndCall aclextCountDescriptors ",
		name);
}

TEST_F(bare, each_call_in_a_forked_child_fails)
{
	pid_t child;

	read_table(_metadata);
	open_device(_metadata);
	expect_device_works(_metadata);
	child = fork_child();
	for (size_t i = 0; !child && i < call_count; i++) {
		aclError result;

		if (!needs_no_state(calls[i].name))
			EXPECT_CONTAINS(call_with(&calls[i], (uintptr_t[10]){}, &result),
					"was forked");
	}
	if (!child)
		_exit(0);
	EXPECT_EQ(0, wait_status(child));
}

/* They take code, which cannot be checked; or read and write as much as their numbers say. */
static bool trusts_its_arguments(const char *name)
{
	return strstr(
		" aclAppLog aclextReportError aclrtSetExceptionInfoCallback aclrtLaunchCallback aclrtLaunchHostFunc ",
		name);
}

/* Zeroed memory for an output, a small number or NULL: as a handle, each is forged. */
TEST_F(bare, forged_handles_crash_nothing_with_or_without_a_context)
{
	static uint64_t room[10][512];

	read_table(_metadata);
	for (int life = 0; life < 2; life++) {
		for (size_t i = 0; i < call_count; i++) {
			for (int round = 0;
			     !trusts_its_arguments(calls[i].name) && round < repeats(12, 3);
			     round++) {
				uintptr_t arguments[10];
				aclError result;

				memset(room, 0, sizeof(room));
				for (size_t a = 0; a < countof(arguments); a++)
					arguments[a] = round && random_bits() % 2 ? 0 :
										    WORD(room[a]);
				if (life && aclrtSetDevice(0))
					restart(_metadata);
				if (!life)
					aclFinalize();
				call_with(&calls[i], arguments, &result);
			}
		}
	}
	restart(_metadata);
	expect_device_works(_metadata);
}

TEST_F(bare, a_handle_of_another_kind_or_life_is_refused)
{
	void *handles[6];
	aclrtStream stream;

	open_device(_metadata);
	stream = handles[0] = new_stream(_metadata);
	handles[1] = new_event(_metadata);
	handles[2] = new_block(_metadata, 1);
	ASSERT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL) ?:
			  aclmdlRICaptureEnd(stream, &handles[3]));
	handles[4] = aclCreateDataBuffer(nullptr, 0);
	ASSERT_OK(aclrtCreateContext(&handles[5], 0) ?: aclrtSetDevice(0));

	aclError (*const destroyers[])(void *) = { aclrtDestroyStream,
						   aclrtDestroyEvent,
						   aclrtFreePhysical,
						   aclmdlRIDestroy,
						   (aclError (*)(void *))aclDestroyDataBuffer,
						   aclrtDestroyContext };

	for (size_t kind = 0; kind < countof(handles); kind++) {
		for (size_t other = 1; other < countof(handles); other++)
			EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE,
				     destroyers[kind](handles[(kind + other) % countof(handles)]),
				     "not a live handle");
		EXPECT_EQ(ACL_ERROR_RT_INVALID_HANDLE,
			  destroyers[kind]((char *)handles[kind] + (1 << 24)));
		ASSERT_OK(destroyers[kind](handles[kind]));
		EXPECT_EQ(ACL_ERROR_RT_INVALID_HANDLE, destroyers[kind](handles[kind]));
	}
}

TEST_HARNESS_MAIN
