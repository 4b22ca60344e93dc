// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Each way to upload, against one thread's memcpy(). */
#include <stdio.h>
#include <string.h>

#include "bench.h"

struct copy {
	struct matrix source;
	struct matrix target;
	void *pinned;
	size_t size;
};

static void upload_pageable(void *context)
{
	const struct copy *copy = context;

	CHECK(aclrtMemcpy(copy->target.device, copy->size, copy->source.host, copy->size,
			  ACL_MEMCPY_HOST_TO_DEVICE));
}

static void upload_pinned(void *context)
{
	const struct copy *copy = context;

	CHECK(aclrtMemcpy(copy->target.device, copy->size, copy->pinned, copy->size,
			  ACL_MEMCPY_HOST_TO_DEVICE));
}

static void upload_queued(void *context)
{
	const struct copy *copy = context;

	CHECK(aclrtMemcpyAsync(copy->target.device, copy->size, copy->pinned, copy->size,
			       ACL_MEMCPY_HOST_TO_DEVICE, nullptr));
	CHECK(aclrtSynchronizeStream(nullptr));
}

static void run_memcpy(void *context)
{
	const struct copy *copy = context;

	memcpy(copy->target.host, copy->source.host, copy->size);
}

void bench_copy(char **argv)
{
	open_device();
	printf("%9s %12s %9s %9s %9s\n", "KiB", "memcpy GB/s", "pageable", "pinned", "queued");
	for (size_t size = 16 << 10; size <= 64 << 20; size *= 64) {
		int64_t count = (int64_t)(size / sizeof(float));
		struct copy copy = { matrix_create(1, count, ACL_FLOAT, false),
				     matrix_create(1, count, ACL_FLOAT, false), nullptr, size };
		struct contender timed[] = { { upload_pageable, &copy },
					     { upload_pinned, &copy },
					     { upload_queued, &copy },
					     { run_memcpy, &copy } };

		CHECK(aclrtMallocHost(&copy.pinned, size));
		compare(timed, countof(timed));
		printf("%9zu %12.1f %8.2fx %8.2fx %8.2fx\n", size >> 10,
		       (double)size * 1e-9 / median(timed[3].seconds, ROUNDS),
		       speedup(&timed[0], &timed[3]), speedup(&timed[1], &timed[3]),
		       speedup(&timed[2], &timed[3]));
		CHECK(aclrtFreeHost(copy.pinned));
		matrix_destroy(&copy.source);
		matrix_destroy(&copy.target);
	}
	close_device();
}
