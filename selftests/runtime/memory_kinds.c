// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Memory other than plain allocations: registered, unified, mapped and a peer's; and copies of
 * rows.
 */
#include <aclnnop/aclnn_add.h>

#include "samples.h"

BARE_FIXTURE
DEVICE_FIXTURE

#define BAD ACL_ERROR_RT_PARAM_INVALID
#define GRANULE (2 * MiB)

static aclrtMemLocation location_of(TEST_STATE, const void *pointer)
{
	aclrtPtrAttributes attributes = {};

	ASSERT_OK(aclrtPointerGetAttributes(pointer, &attributes));
	return attributes.location;
}

TEST_F(device, padding_attributes_and_usage)
{
	aclrtMemUsageInfo usage;
	char *exact, *cached;
	size_t count;

	ASSERT_OK(aclrtSetDevice(1));
	ASSERT_OK(aclrtMallocAlign32((void **)&exact, 33, ACL_MEM_MALLOC_HUGE_FIRST));
	ASSERT_OK(aclrtMemset(exact, 64, 0, 64));
	EXPECT_EQ(BAD, aclrtMemset(exact, 65, 0, 65));
	ASSERT_OK(aclrtMallocCached((void **)&cached, MiB - 32, ACL_MEM_MALLOC_HUGE_FIRST));
	ASSERT_OK(aclrtMemFlush(cached, MiB) ?: aclrtMemInvalidate(cached + 8, 8));
	EXPECT_ERROR(BAD, aclrtMemFlush(cached, MiB + 1), "do not fit");
	EXPECT_ERROR(BAD, aclrtMemInvalidate(&count, 8), "Pass device memory");
	ASSERT_OK(aclrtCmoAsync(cached, 8, ACL_RT_CMO_TYPE_PREFETCH, nullptr));

	EXPECT_EQ(ACL_MEM_LOCATION_TYPE_DEVICE, location_of(_metadata, exact + 5).type);
	EXPECT_EQ(1, location_of(_metadata, exact).id);
	EXPECT_EQ(ACL_MEM_LOCATION_TYPE_HOST,
		  location_of(_metadata, pinned_memory(_metadata, 8)).type);
	EXPECT_EQ(ACL_MEM_LOCATION_TYPE_UNREGISTERED, location_of(_metadata, &count).type);
	ASSERT_OK(aclrtFree(cached));
	EXPECT_ERROR(BAD, aclrtPointerGetAttributes(cached, &(aclrtPtrAttributes){}), "freed");
	ASSERT_OK(aclrtGetMemUsageInfo(1, &usage, 1, &count));
	EXPECT_TRUE(count == 1 && usage.curMemSize == 4 * KiB &&
		    usage.memPeakSize == MiB + 4 * KiB);
}

TEST_F(device, pointers_on_the_wrong_side_crash_nothing)
{
	char *absent = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), host[8];
	void *memory = device_memory(_metadata, 64);
	aclrtBinHandle binary;

	EXPECT_ERROR(BAD, aclrtMemcpy(host, 8, absent, 8, ACL_MEMCPY_HOST_TO_HOST), "src",
		     "readable");
	EXPECT_ERROR(BAD, aclrtMemcpy(absent, 8, host, 8, ACL_MEMCPY_HOST_TO_HOST), "dst",
		     "writable");
	EXPECT_ERROR(BAD, aclrtMemset(absent, 8, 0, 8), "devPtr", "writable");
	EXPECT_ERROR(BAD, aclrtMemset(host, SIZE_MAX, 0, SIZE_MAX), "devPtr");
	EXPECT_ERROR(BAD, aclrtMalloc(memory, 8, ACL_MEM_MALLOC_HUGE_FIRST), "devPtr",
		     "is a device address");
	EXPECT_ERROR(BAD, aclrtBinaryLoadFromData(memory, 8, nullptr, &binary), "data");
	EXPECT_ERROR(BAD,
		     aclrtLaunchKernelWithHostArgs(SAMPLE("spin"), 1, nullptr, nullptr, memory, 8,
						   nullptr, 0),
		     "hostArgs");
	EXPECT_ERROR(BAD, aclrtHostRegisterV2(memory, 8, 0), "is a device address");
}

TEST_F(device, copies_of_rows)
{
	const size_t room = 1200 * KiB;
	char *pinned = pinned_memory(_metadata, room), *pageable = malloc(room),
	     *back = malloc(room);
	char *first = device_memory(_metadata, room), *second = device_memory(_metadata, room);

	for (size_t i = 0; i < room; i++)
		pageable[i] = pinned[i] = (char)(i % 251 + 1);
	for (int round = 0; round < repeats(120, 12); round++) {
		size_t width = random_between(1, round % 3 ? 90 : 90000), pitch[3];
		size_t height =
			random_between(1, min(room / (width + 50), (size_t)repeats(9000, 300)));
		const char *source = round % 2 ? pinned : pageable;

		for (int i = 0; i < 3; i++)
			pitch[i] = width + random_between(0, 50);
		ASSERT_OK(aclrtMemset(second, room, 0, room));
		if (round % 4 < 2) {
			ASSERT_OK(aclrtMemcpy2d(first, pitch[1], source, pitch[0], width, height,
						ACL_MEMCPY_HOST_TO_DEVICE));
			ASSERT_OK(aclrtMemcpy2d(second, pitch[2], first, pitch[1], width, height,
						ACL_MEMCPY_DEVICE_TO_DEVICE));
		} else {
			ASSERT_OK(aclrtMemcpy2dAsync(first, pitch[1], source, pitch[0], width,
						     height, ACL_MEMCPY_HOST_TO_DEVICE, nullptr));
			ASSERT_OK(aclrtMemcpy2dAsync(second, pitch[2], first, pitch[1], width,
						     height, ACL_MEMCPY_DEVICE_TO_DEVICE, nullptr));
		}
		ASSERT_OK(aclrtMemcpy2dAsync(back, pitch[2], second, pitch[2], pitch[2], height,
					     ACL_MEMCPY_DEVICE_TO_HOST, nullptr));
		for (size_t row = 0; row < height; row++) {
			ASSERT_EQ(0, memcmp(back + row * pitch[2], source + row * pitch[0], width));
			ASSERT_TRUE(pitch[2] == width || !back[row * pitch[2] + width]);
		}
	}
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM,
		     aclrtMemcpy2d(first, 4, pinned, 8, 8, 2, ACL_MEMCPY_DEFAULT),
		     "width (8) is more than dpitch (4)");
	EXPECT_ERROR(BAD, aclrtMemcpy2d(first, room, pinned, 8, 64 - 56, 3, ACL_MEMCPY_DEFAULT),
		     "do not fit at dst");
	EXPECT_ERROR(BAD, aclrtMemcpy2d(first, 8, back, SIZE_MAX / 2, 8, 4, ACL_MEMCPY_DEFAULT),
		     "src");
	ASSERT_OK(aclrtMemcpy2dAsync(first + 8, 16, first, 16, 8, 9, ACL_MEMCPY_DEFAULT, nullptr));
	EXPECT_ERROR(BAD,
		     aclrtMemcpy2dAsync(first + 20, 16, first, 16, 8, 9, ACL_MEMCPY_DEFAULT,
					nullptr),
		     "overlap");
	free(back);
	free(pageable);
}

TEST_F(device, batches)
{
	uint64_t *host = pinned_memory(_metadata, 16), *memory = device_memory(_metadata, 8);
	const aclrtMemLocation card = { 0, ACL_MEM_LOCATION_TYPE_DEVICE }, cpu = {};
	aclrtMemcpyBatchAttr attrs[] = { { card, cpu }, { cpu, card } };
	void *dsts[] = { memory, &host[1] }, *srcs[] = { &host[0], memory };
	size_t sizes[] = { 8, 8 }, firsts[] = { 0, 1 }, failed;

	host[0] = 5;
	ASSERT_OK(aclrtMemcpyBatch(dsts, sizes, srcs, sizes, 2, attrs, firsts, 2, &failed));
	EXPECT_TRUE(host[1] == 5 && failed == SIZE_MAX);
	host[0] = 6;
	ASSERT_OK(aclrtMemcpyBatchAsync(dsts, sizes, srcs, sizes, 2, attrs, firsts, 2, &failed,
					nullptr));
	ASSERT_OK(aclrtSynchronizeStream(nullptr));
	EXPECT_EQ(6, host[1]);
	EXPECT_ERROR(BAD,
		     aclrtMemcpyBatchAsync(dsts, sizes, srcs, sizes, 2, attrs, firsts, 1, &failed,
					   nullptr),
		     "kind says");
	EXPECT_EQ(1, failed);
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM,
		     aclrtMemcpyBatch(dsts, sizes, srcs, sizes, 2, attrs, firsts + 1, 1, &failed),
		     "attrsIndexes");
}

TEST_F(device, registered_memory)
{
	uint64_t *own =
		mmap(nullptr, 8 * KiB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void *memory = device_memory(_metadata, 8 * KiB), *pinned = pinned_memory(_metadata, 8),
	     *mapped;
	aclrtStream stream = new_stream(_metadata);
	aclrtEvent gate;

	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtHostRegisterV2(own + 1, 8, 0), "aligned");
	ASSERT_OK(aclrtHostRegister(own, 100, ACL_HOST_REGISTER_MAPPED, &mapped));
	EXPECT_ERROR(BAD, aclrtHostRegisterV2(own, 8 * KiB, ACL_HOST_REG_PINNED), "already");
	EXPECT_EQ(ACL_MEM_LOCATION_TYPE_HOST, location_of(_metadata, own).type);

	/* The copy is queued, so it takes what is there later. */
	gate = hold_up(_metadata, stream);
	ASSERT_OK(aclrtMemcpyAsync(memory, 8, own, 8, ACL_MEMCPY_HOST_TO_DEVICE, stream));
	append_digit(_metadata, stream, mapped, 2);
	*own = 1;
	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeStream(stream));
	EXPECT_TRUE(read_word(_metadata, memory) == 1 && *own == 12);
	ASSERT_OK(aclrtMemcpy(memory, 8 * KiB, own, 8 * KiB, ACL_MEMCPY_HOST_TO_DEVICE));

	EXPECT_ERROR(BAD, aclrtFreeHost(own), "registered");
	ASSERT_OK(aclrtHostUnregister(own));
	EXPECT_ERROR(BAD, aclrtHostUnregister(own), "aclrtHostUnregister freed");
	ASSERT_OK(aclrtHostRegisterV2(pinned, 8, ACL_HOST_REG_MAPPED) ?:
									aclrtHostUnregister(pinned));
	EXPECT_EQ(BAD, aclrtHostUnregister(pinned));

	ASSERT_EQ(0, mprotect(own, 4 * KiB, PROT_READ) || mprotect(own + 512, 4 * KiB, PROT_NONE));
	EXPECT_ERROR(BAD, aclrtHostRegisterV2(own, 8 * KiB, 0), "is not 8192 bytes");
	ASSERT_OK(aclrtHostRegisterV2(own, 8, 0));
	EXPECT_ERROR(BAD, aclrtMemcpy(own, 8, memory, 8, ACL_MEMCPY_DEFAULT), "writable");
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("number_blocks"), 1, WORD(own), 1), "forbidden write");
	ASSERT_OK(aclrtHostUnregister(own));
}

TEST_F(device, unified_memory)
{
	void *memory = device_memory(_metadata, 8);
	uint64_t *word;

	ASSERT_OK(aclextMallocUnified((void **)&word, 8));
	*word = 1;
	for (int id = 0; id < 2; id++) {
		ASSERT_OK(aclrtSetDevice(id));
		append_digit(_metadata, nullptr, word, 2 + id);
		ASSERT_OK(aclrtSynchronizeDevice());
	}
	EXPECT_EQ(123, *word);
	ASSERT_OK(aclrtSetDevice(0));
	ASSERT_OK(aclrtMemcpyAsync(memory, 8, word, 8, ACL_MEMCPY_DEVICE_TO_DEVICE, nullptr));
	ASSERT_OK(aclrtMemcpyAsync(word, 8, memory, 8, ACL_MEMCPY_DEVICE_TO_HOST, nullptr));
	ASSERT_OK(aclrtSynchronizeDevice());
	EXPECT_ERROR(BAD, aclrtFreeHost(word), "unified");
	ASSERT_OK(aclrtFree(word));
}

TEST_F(device, peer_access)
{
	void *early = device_memory(_metadata, 8), *late, *here;
	int32_t can = 0;
	aclrtStream stream;
	aclrtEvent gate;

	ASSERT_OK(aclrtDeviceCanAccessPeer(&can, 0, 1));
	EXPECT_EQ(1, can);
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_DEVICEID, aclrtDeviceEnablePeerAccess(2, 0),
		     "peerDeviceId is 2");
	EXPECT_ERROR(BAD, aclrtDeviceEnablePeerAccess(0, 0), "current device");
	ASSERT_OK(aclrtSetDevice(1));
	ASSERT_OK(aclrtDeviceEnablePeerAccess(0, 0) ?: aclrtDeviceEnablePeerAccess(0, 0));
	here = device_memory(_metadata, 8);
	ASSERT_OK(aclrtSetDevice(0));
	late = device_memory(_metadata, 100 * MiB);
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("number_blocks"), 1, WORD(here), 1),
		     "without peer access");

	ASSERT_OK(aclrtSetDevice(1));
	stream = new_stream(_metadata);
	gate = hold_up(_metadata, stream);
	append_digit(_metadata, stream, early, 4);
	ASSERT_OK(aclrtMemcpyAsync(here, 8, early, 8, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
	ASSERT_OK(aclrtMemcpyAsync(late, 8, here, 8, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeStream(stream));
	EXPECT_EQ(4, read_word(_metadata, late));

	ASSERT_OK(aclrtDeviceDisablePeerAccess(0));
	EXPECT_ERROR(BAD, aclrtDeviceDisablePeerAccess(0), "no access");
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("number_blocks"), 1, WORD(early), 1),
		     "without peer access");
	ASSERT_OK(aclrtDeviceEnablePeerAccess(0, 0));
	ASSERT_OK(aclrtResetDeviceForce(0));
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("number_blocks"), 1, WORD(late), 1),
		     "aclrtResetDeviceForce freed");
	ASSERT_OK(aclrtSetDevice(0));
	ASSERT_SOON(free_memory(_metadata) == DEVICE_MEMORY);
}

static void map_new_block(TEST_STATE, char *address)
{
	aclrtDrvMemHandle block = new_block(_metadata, GRANULE);

	ASSERT_OK(aclrtMapMem(address, GRANULE, 0, block, 0));
	ASSERT_OK(aclrtFreePhysical(block));
}

/* Doubles a column of 3 floats whose rows are @step bytes apart, in one tile instruction. */
static aclError double_column(void *first, int64_t step)
{
	aclTensor *tensor = aclCreateTensor((int64_t[]){ 3 }, 1, ACL_FLOAT, (int64_t[]){ step / 4 },
					    0, ACL_FORMAT_ND, nullptr, 0, first);
	aclScalar *one = aclCreateScalar(&(float){ 1 }, ACL_FLOAT);
	aclOpExecutor *executor;
	uint64_t size;
	aclError result = aclnnAddGetWorkspaceSize(tensor, tensor, one, tensor, &size, &executor) ?:
				  aclnnAdd(nullptr, size, executor, nullptr);

	aclDestroyTensor(tensor);
	aclDestroyScalar(one);
	return result ?: aclrtSynchronizeStream(nullptr);
}

TEST_F(bare, one_tensor_across_blocks)
{
	aclrtPhysicalMemProp properties = BLOCK_PROPERTIES;
	const float values[] = { 1, 2, 3 };
	size_t granule = 0;
	float back[3];
	char *base;

	ASSERT_OK(aclrtMemGetAllocationGranularity(
		&properties, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED, &granule));
	EXPECT_EQ(GRANULE, granule);
	open_device(_metadata);
	ASSERT_OK(aclrtReserveMemAddress((void **)&base, free_memory(_metadata) - 12345, 0, nullptr,
					 1));
	map_new_block(_metadata, base);
	EXPECT_ERROR(EXCEPTION, double_column(base + GRANULE - 4, 4), "out-of-bounds");

	/* It grows while workers have the shorter run cached. */
	for (size_t blocks = 2; blocks <= 5; blocks++) {
		size_t step = (blocks - 1) * GRANULE / 2;

		map_new_block(_metadata, base + (blocks - 1) * GRANULE);
		ASSERT_OK(
			aclrtMemcpy2d(base + 4, step, values, 4, 4, 3, ACL_MEMCPY_HOST_TO_DEVICE));
		ASSERT_OK(double_column(base + 4, step));
		for (int i = 0; i < 3; i++)
			ASSERT_OK(aclrtMemcpy(&back[i], 4, base + 4 + i * step, 4,
					      ACL_MEMCPY_DEVICE_TO_HOST));
		EXPECT_TRUE(back[0] == 2 && back[1] == 4 && back[2] == 6);
	}
	ASSERT_OK(aclrtMemsetAsync(base + 1, 4 * GRANULE, 7, 4 * GRANULE, nullptr) ?:
			  aclrtSynchronizeDevice());
	EXPECT_EQ(0x0707070707070707, read_word(_metadata, base + 3 * GRANULE - 4));
	EXPECT_EQ(DEVICE_MEMORY - 5 * GRANULE, free_memory(_metadata));

	ASSERT_OK(aclrtUnmapMem(base + 2 * GRANULE));
	EXPECT_EQ(DEVICE_MEMORY - 4 * GRANULE, free_memory(_metadata));
	EXPECT_ERROR(EXCEPTION, double_column(base, GRANULE), "out-of-bounds");
	EXPECT_ERROR(BAD, aclrtMemset(base, 3 * GRANULE, 0, 3 * GRANULE), "do not fit");
	ASSERT_OK(double_column(base + GRANULE - 4, 4) ?: double_column(base + 4 * GRANULE - 4, 4));
}

TEST_F(device, mistakes_with_mappings)
{
	aclrtDrvMemHandle block = new_block(_metadata, 2 * GRANULE - 5);
	char *base;

	ASSERT_OK(aclrtReserveMemAddress((void **)&base, 4 * GRANULE, 64 * MiB, nullptr, 0));
	EXPECT_EQ(0, WORD(base) % (64 * MiB));
	EXPECT_ERROR(BAD, aclrtMemset(base, 8, 0, 8), "no memory behind it");
	EXPECT_ERROR(BAD, aclrtMapMem(base + 4096, GRANULE, 0, block, 0), "multiples");
	EXPECT_ERROR(BAD, aclrtMapMem(base, 2 * GRANULE, GRANULE, block, 0), "do not fit");
	EXPECT_ERROR(BAD, aclrtMapMem(base + 3 * GRANULE, 2 * GRANULE, 0, block, 0), "reservation");
	ASSERT_OK(aclrtMapMem(base, 2 * GRANULE, 0, block, 0));
	EXPECT_ERROR(BAD, aclrtMapMem(base + GRANULE, GRANULE, 0, block, 0), "mapped already");

	ASSERT_OK(aclrtMapMem(base + 3 * GRANULE, GRANULE, GRANULE, block, 0));
	ASSERT_OK(aclrtMemset(base + GRANULE, 1, 9, 1));
	EXPECT_EQ(9, read_word(_metadata, base + 3 * GRANULE));

	EXPECT_ERROR(BAD, aclrtFree(base), "mapped");
	EXPECT_ERROR(BAD, aclrtUnmapMem(base + GRANULE), "bytes into");
	EXPECT_ERROR(BAD, aclrtReleaseMemAddress(base), "still mapped");
	ASSERT_OK(aclrtUnmapMem(base) ?: aclrtUnmapMem(base + 3 * GRANULE));
	ASSERT_OK(aclrtReleaseMemAddress(base) ?: aclrtFreePhysical(block));
	EXPECT_EQ(BAD, aclrtReleaseMemAddress(base));
	EXPECT_EQ(ACL_ERROR_RT_INVALID_HANDLE, aclrtFreePhysical(block));
	EXPECT_ERROR(ACL_ERROR_RT_MEMORY_ALLOCATION,
		     aclrtMallocPhysical(&block, SIZE_MAX, &BLOCK_PROPERTIES, 0), "out of memory");
	EXPECT_EQ(DEVICE_MEMORY, free_memory(_metadata));
}

TEST_HARNESS_MAIN
