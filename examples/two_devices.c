// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device 0 doubles a vector. Device 1 waits for that, fetches it, and adds a vector of its own. */
#include "sums.h"

enum { COUNT = 1 << 16 };

int main(void)
{
	const size_t size = COUNT * sizeof(float);
	uint32_t devices;
	aclrtEvent doubled;
	void *fetched;
	float *result;

	CHECK(aclInit(NULL));
	CHECK(aclrtGetDeviceCount(&devices));
	if (devices < 2) {
		fputs("This needs two devices. Set VDAVINCI_DEVICES=2, or load the module with devices=2.\n",
		      stderr);
		return EXIT_FAILURE;
	}

	/* A stream of NULL is the default one of the device that is current. */
	CHECK(aclrtSetDevice(0));
	float *a = random_floats(COUNT, 1), *b = random_floats(COUNT, 2);
	void *on_first = upload(a, COUNT);

	queue_add(on_first, on_first, on_first, COUNT, NULL);
	CHECK(aclrtCreateEvent(&doubled));
	CHECK(aclrtRecordEvent(doubled, NULL));

	CHECK(aclrtSetDevice(1));
	void *on_second = upload(b, COUNT);

	CHECK(aclrtDeviceEnablePeerAccess(0, 0));
	fetched = device_memory(size);
	result = pinned_memory(size);
	CHECK(aclrtStreamWaitEvent(NULL, doubled));
	CHECK(aclrtMemcpyAsync(fetched, size, on_first, size, ACL_MEMCPY_DEVICE_TO_DEVICE, NULL));
	queue_add(on_second, fetched, on_second, COUNT, NULL);
	CHECK(aclrtMemcpyAsync(result, size, on_second, size, ACL_MEMCPY_DEVICE_TO_HOST, NULL));
	CHECK(aclrtSynchronizeStream(NULL));

	for (size_t i = 0; i < COUNT; i++)
		a[i] *= 2;
	check_sum(result, a, b, COUNT);
	puts("Two devices computed 2a + b, and the result is right");
	CHECK(aclrtDestroyEvent(doubled));
	return finish();
}
