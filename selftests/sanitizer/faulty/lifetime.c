// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Memory that goes too soon, and what never goes. */
#include "faulty.h"

#define ALLOCATE(memory) CHECK(aclrtMalloc(&(memory), SIZE, ACL_MEM_MALLOC_HUGE_FIRST))

static void *memory;

PROGRAM(freed_while_queued, "lifetime")
{
	BLAME(ALLOCATE(memory));
	BLAME(COPY(memory, a, SIZE, first));
	wait_if_fixed(first);
	BLAME(CHECK(aclrtFree(memory)));
}

PROGRAM(pinned_freed_while_queued, "lifetime")
{
	BLAME(CHECK(aclrtMallocHost(&memory, SIZE)));
	BLAME(COPY(memory, a, SIZE, first));
	wait_if_fixed(first);
	BLAME(CHECK(aclrtFreeHost(memory)));
}

PROGRAM(used_after_free, "lifetime")
{
	BLAME(ALLOCATE(memory));
	BLAME(CHECK(aclrtFree(memory)));
	BLAME(LAUNCH(store_each, 1, WORD(is_fixed ? a : memory), 0, 4));
}

PROGRAM(unmapped_while_queued, "lifetime")
{
	const aclrtPhysicalMemProp properties = { .allocationType = ACL_MEM_ALLOCATION_TYPE_PINNED,
						  .memAttr = ACL_HBM_MEM_HUGE,
						  .location = { 0, ACL_MEM_LOCATION_TYPE_DEVICE } };
	const size_t granule = 2 << 20;
	aclrtDrvMemHandle block;

	CHECK(aclrtReserveMemAddress(&memory, granule, 0, nullptr, 1));
	CHECK(aclrtMallocPhysical(&block, granule, &properties, 0));
	BLAME(CHECK(aclrtMapMem(memory, granule, 0, block, 0)));
	BLAME(COPY(memory, a, SIZE, first));
	wait_if_fixed(first);
	BLAME(CHECK(aclrtUnmapMem(memory)));
	CHECK(aclrtFreePhysical(block));
	CHECK(aclrtReleaseMemAddress(memory));
}

PROGRAM(pooled_on_another_stream, "lifetime")
{
	BLAME(CHECK(aclextMemPoolMallocAsync(&memory, SIZE, first)));
	order(first, second);
	BLAME(COPY(memory, a, SIZE, second));
	if (is_fixed)
		order(second, first);
	BLAME(CHECK(aclextMemPoolFreeAsync(memory, first)));
}

PROGRAM(used_in_the_pool, "lifetime")
{
	CHECK(aclextMemPoolMallocAsync(&memory, SIZE, first));
	BLAME(CHECK(aclextMemPoolFreeAsync(memory, first)));
	BLAME(COPY(is_fixed ? b : memory, a, SIZE, first));
}

PROGRAM(graph_with_a_stale_pointer, "lifetime")
{
	BLAME(ALLOCATE(memory));
	aclmdlRI graph = capture_copy(memory);

	if (!is_fixed)
		BLAME(CHECK(aclrtFree(memory)));
	BLAME(CHECK(aclmdlRIExecuteAsync(graph, first)));
	wait_if_fixed(first);
	CHECK(is_fixed && aclrtFree(memory));
	CHECK(aclmdlRIDestroy(graph));
}

PROGRAM(device_memory_leaks, "leak")
{
	for (int i = 0; i < 3; i++) {
		BLAME(ALLOCATE(memory));
		CHECK(is_fixed && aclrtFree(memory));
	}
}

PROGRAM(pinned_memory_leaks, "leak")
{
	BLAME(CHECK(aclrtMallocHost(&memory, SIZE)));
	CHECK(is_fixed && aclrtFreeHost(memory));
}

PROGRAM(stream_leaks, "leak")
{
	BLAME(CHECK(aclrtCreateStream(&memory)));
	CHECK(is_fixed && aclrtDestroyStream(memory));
}

PROGRAM(event_leaks, "leak")
{
	/* A descriptor is only counted. */
	aclCreateScalar(pageable, ACL_FLOAT);
	BLAME(CHECK(aclrtCreateEvent(&memory)));
	CHECK(is_fixed && aclrtDestroyEvent(memory));
}
