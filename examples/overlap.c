// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Uploads, computes and downloads on three streams. Two sets of buffers take turns, so one chunk is
 * going up while the one before it is being added to and the one before that is coming down.
 */
#include "sums.h"

enum { CHUNKS = 8, CHUNK = 1 << 16, SLOTS = 2 };

struct slot {
	void *input, *output;
	aclrtEvent uploaded, computed, downloaded;
};

int main(void)
{
	const size_t size = CHUNK * sizeof(float), count = (size_t)CHUNKS * CHUNK;
	aclrtStream up, compute, down;
	struct slot slots[SLOTS];
	aclrtEvent start;
	float ms;

	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));
	CHECK(aclrtCreateStream(&up));
	CHECK(aclrtCreateStream(&compute));
	CHECK(aclrtCreateStream(&down));
	for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
		slot->input = device_memory(size);
		slot->output = device_memory(size);
		CHECK(aclrtCreateEvent(&slot->uploaded));
		CHECK(aclrtCreateEvent(&slot->computed));
		CHECK(aclrtCreateEvent(&slot->downloaded));
	}
	/* Only copies of pinned memory are asynchronous. */
	float *input = random_floats(count, 1), *output = pinned_memory(CHUNKS * size);

	CHECK(aclrtCreateEvent(&start));
	CHECK(aclrtRecordEvent(start, up));

	for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
		const struct slot *slot = &slots[chunk % SLOTS];

		/*
		 * Each stage waits for its data, and for the last reader of the buffer that it
		 * writes.
		 */
		CHECK(aclrtStreamWaitEvent(up, slot->computed));
		CHECK(aclrtMemcpyAsync(slot->input, size, input + chunk * CHUNK, size,
				       ACL_MEMCPY_HOST_TO_DEVICE, up));
		CHECK(aclrtRecordEvent(slot->uploaded, up));

		CHECK(aclrtStreamWaitEvent(compute, slot->uploaded));
		CHECK(aclrtStreamWaitEvent(compute, slot->downloaded));
		queue_add(slot->output, slot->input, slot->input, CHUNK, compute);
		CHECK(aclrtRecordEvent(slot->computed, compute));

		CHECK(aclrtStreamWaitEvent(down, slot->computed));
		CHECK(aclrtMemcpyAsync(output + chunk * CHUNK, size, slot->output, size,
				       ACL_MEMCPY_DEVICE_TO_HOST, down));
		CHECK(aclrtRecordEvent(slot->downloaded, down));
	}
	CHECK(aclrtSynchronizeStream(down));
	CHECK(aclrtEventElapsedTime(&ms, start, slots[(CHUNKS - 1) % SLOTS].downloaded));

	check_sum(output, input, input, count);
	printf("%d chunks went through three streams in %.2f ms, and the result is right\n", CHUNKS,
	       ms);

	for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
		CHECK(aclrtDestroyEvent(slot->uploaded));
		CHECK(aclrtDestroyEvent(slot->computed));
		CHECK(aclrtDestroyEvent(slot->downloaded));
	}
	CHECK(aclrtDestroyEvent(start));
	CHECK(aclrtDestroyStream(up));
	CHECK(aclrtDestroyStream(compute));
	CHECK(aclrtDestroyStream(down));
	return finish();
}
