// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Memory and events that pass between processes. */
#include "children.h"

BARE_FIXTURE
DEVICE_FIXTURE

#define ANYONE ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION

/* What the exporter, a child, tells the test. */
static struct {
	char key[ACL_IPC_HANDLE_SIZE];
	char guarded_key[ACL_IPC_HANDLE_SIZE];
	aclrtIpcEventHandle event;
} *told;

static struct child start_exporter(TEST_STATE, void (*body)(TEST_STATE, const struct child *child))
{
	struct child child;

	told = mmap(nullptr, sizeof(*told), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		    0);
	child = start_child(_metadata, body);
	open_device(_metadata);
	return child;
}

static void export_allocation(TEST_STATE, const struct child *child)
{
	char *memory = device_memory(_metadata, 16 * MiB);

	append_digit(_metadata, nullptr, memory + 64, 1);
	ASSERT_OK(aclrtSynchronizeDevice());
	ASSERT_OK(aclrtIpcMemGetExportKey(memory + 64, 100, told->key, sizeof(told->key), 0));
	ASSERT_OK(aclrtIpcMemSetImportPid(told->key, &(int32_t){ getppid() }, 1));
	ASSERT_OK(aclrtIpcMemGetExportKey(memory, 8, told->guarded_key, sizeof(told->key), 0));
	report_ready(child, 0);
	EXPECT_EQ(12, read_word(_metadata, memory + 64));
}

TEST_F(bare, an_allocation_by_key)
{
	struct child exporter = start_exporter(_metadata, export_allocation);
	void *memory, *again;

	EXPECT_ERROR(ACL_ERROR_RT_NO_PERMISSION,
		     aclrtIpcMemImportByKey(&memory, told->guarded_key, 0), "has not allowed");
	told->guarded_key[strlen(told->key) - 1] =
		told->guarded_key[strlen(told->key) - 1] == '0' ? '1' : '0';
	EXPECT_ERROR(ACL_ERROR_RT_IPC_ERROR, aclrtIpcMemImportByKey(&memory, told->guarded_key, 0),
		     "names nothing");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtIpcMemImportByKey(&memory, "vdavinci-1", 0),
		     "not a key");

	ASSERT_OK(aclrtSetDevice(1));
	ASSERT_OK(aclrtIpcMemImportByKey(&memory, told->key, 0));
	ASSERT_OK(aclrtIpcMemImportByKey(&again, told->key, 0) ?: aclrtIpcMemClose(told->key));
	append_digit(_metadata, nullptr, memory, 2);
	ASSERT_OK(aclrtSynchronizeDevice());
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtMemset(memory, 200, 0, 200),
		     "100-byte imported");
	EXPECT_EQ(ACL_ERROR_RT_PARAM_INVALID, aclrtFree(memory));

	/* It outlives the exporter, and on the module still counts. */
	EXPECT_EQ(0, let_finish(&exporter));
	EXPECT_ERROR(ACL_ERROR_RT_IPC_ERROR, aclrtIpcMemImportByKey(&again, told->key, 0),
		     "does not answer");
	EXPECT_EQ(12, read_word(_metadata, memory));
	ASSERT_OK(aclrtSetDevice(0));
	EXPECT_EQ(is_kernel_backend(), free_memory(_metadata) < DEVICE_MEMORY);
	ASSERT_OK(aclrtIpcMemClose(told->key));
	EXPECT_EQ(ACL_ERROR_RT_PARAM_INVALID, aclrtIpcMemClose(told->key));
	ASSERT_SOON(free_memory(_metadata) == DEVICE_MEMORY);
}

TEST_F(device, an_export_loses_no_write_and_ends_with_the_memory)
{
	uint64_t *memory = device_memory(_metadata, 8 * MiB), launches = 0;
	aclrtFuncHandle add = SAMPLE("number_blocks");
	char key[ACL_IPC_HANDLE_SIZE];
	void *alias;

	for (; launches < 900; launches++)
		ASSERT_OK(LAUNCH(add, repeats(40, 2), nullptr, WORD(memory), 1));
	ASSERT_OK(aclrtIpcMemGetExportKey(memory, 8, key, sizeof(key), ANYONE));
	ASSERT_OK(aclrtSynchronizeDevice());
	ASSERT_OK(aclrtIpcMemImportByKey(&alias, key, 0));
	EXPECT_EQ(launches, read_word(_metadata, alias));
	ASSERT_OK(aclrtIpcMemClose(key));
	EXPECT_EQ(launches, read_word(_metadata, memory));

	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtIpcMemGetExportKey(memory, 8, key, 8, 0),
		     "len is 8");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID,
		     aclrtIpcMemGetExportKey(pinned_memory(_metadata, 8), 8, key, sizeof(key), 0),
		     "pinned");
	ASSERT_OK(aclrtFree(memory));
	EXPECT_ERROR(ACL_ERROR_RT_IPC_ERROR, aclrtIpcMemImportByKey(&alias, key, 0),
		     "names nothing");
	ASSERT_SOON(free_memory(_metadata) == DEVICE_MEMORY);
}

/* Behind a block of the process's own, so that one word lies in both. */
static char *map_after_own(TEST_STATE, aclrtDrvMemHandle block)
{
	char *base = nullptr;

	ASSERT_OK(aclrtReserveMemAddress((void **)&base, 4 * MiB, 0, nullptr, 0));
	ASSERT_OK(aclrtMapMem(base, 2 * MiB, 0, new_block(_metadata, 2 * MiB), 0));
	ASSERT_OK(aclrtMapMem(base + 2 * MiB, 2 * MiB, 0, block, 0));
	return base + 2 * MiB - 4;
}

static void export_block(TEST_STATE, const struct child *child)
{
	aclrtDrvMemHandle block = new_block(_metadata, 2 * MiB);
	char *seam = map_after_own(_metadata, block);
	uint64_t shareable;

	ASSERT_OK(aclrtMemset(seam, 8, 1, 8));
	ASSERT_OK(aclrtMemExportToShareableHandle(block, ACL_MEM_HANDLE_TYPE_NONE, 0, &shareable));
	ASSERT_OK(aclrtMemSetPidToShareableHandle(shareable, &(int32_t){ getppid() }, 1));
	report_ready(child, shareable);
	EXPECT_EQ(0x0202020201010101, read_word(_metadata, seam));
}

TEST_F(bare, a_block_by_number)
{
	struct child exporter = start_exporter(_metadata, export_block);
	aclrtDrvMemHandle block;
	char *seam;

	EXPECT_ERROR(ACL_ERROR_RT_CONTEXT_NULL,
		     aclrtMemImportFromShareableHandle(exporter.word, 1, &block), "device 1");
	ASSERT_OK(aclrtMemImportFromShareableHandle(exporter.word, 0, &block));
	seam = map_after_own(_metadata, block);
	EXPECT_EQ(0x0101010100000000, read_word(_metadata, seam));
	ASSERT_OK(aclrtMemsetAsync(seam, 8, 2, 8, nullptr) ?: aclrtSynchronizeDevice());
	EXPECT_EQ(0, let_finish(&exporter));
}

static void export_event(TEST_STATE, const struct child *child)
{
	void *memory = device_memory(_metadata, 8);
	aclrtStream stream = new_stream(_metadata);
	aclrtIpcEventHandle again;
	aclrtEvent event, gate;

	ASSERT_OK(aclrtIpcMemGetExportKey(memory, 8, told->key, sizeof(told->key), ANYONE));
	ASSERT_OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_IPC));
	ASSERT_OK(aclrtIpcGetEventHandle(event, &again));
	ASSERT_OK(aclrtIpcGetEventHandle(event, &told->event));
	/* Or each call would hold one more descriptor. */
	ASSERT_EQ(0, memcmp(&again, &told->event, sizeof(again)));
	gate = hold_up(_metadata, stream);
	append_digit(_metadata, stream, memory, 1);
	ASSERT_OK(aclrtRecordEvent(event, stream));
	report_ready(child, 0);
	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeStream(stream));
}

TEST_F(bare, an_event_by_handle)
{
	struct child exporter = start_exporter(_metadata, export_event);
	aclrtEvent event;
	void *memory;

	EXPECT_ERROR(ACL_ERROR_RT_IPC_ERROR,
		     aclrtIpcOpenEventHandle((aclrtIpcEventHandle){}, &event), "handle");
	ASSERT_OK(aclrtIpcOpenEventHandle(told->event, &event));
	ASSERT_OK(aclrtIpcMemImportByKey(&memory, told->key, 0));
	ASSERT_OK(aclrtStreamWaitEvent(nullptr, event));
	append_digit(_metadata, nullptr, memory, 2);
	expect_held_up(_metadata, nullptr);
	EXPECT_EQ(ACL_ERROR_RT_EVENT_SYNC_TIMEOUT, aclrtSynchronizeEventWithTimeout(event, 1));

	EXPECT_EQ(0, let_finish(&exporter));
	ASSERT_OK(aclrtSynchronizeEvent(event) ?: aclrtSynchronizeStream(nullptr));
	EXPECT_EQ(12, read_word(_metadata, memory));
}

TEST_HARNESS_MAIN
