// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Each way to copy, against one thread's memcpy(). */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"

#define TARGET_SIZE (1 << 20)

struct copy {
	void *dst;
	const void *src;
	size_t size;
};

static void run_blocking(void *context)
{
	const struct copy *copy = context;

	CHECK(aclrtMemcpy(copy->dst, copy->size, copy->src, copy->size, ACL_MEMCPY_DEFAULT));
}

static void run_queued(void *context)
{
	const struct copy *copy = context;

	CHECK(aclrtMemcpyAsync(copy->dst, copy->size, copy->src, copy->size, ACL_MEMCPY_DEFAULT,
			       nullptr));
	CHECK(aclrtSynchronizeStream(nullptr));
}

static void run_memcpy(void *context)
{
	const struct copy *copy = context;

	memcpy(copy->dst, copy->src, copy->size);
}

/* Returns the worst ratio of those that are pinned. */
static double compare_at(size_t size)
{
	struct matrix source = matrix_create(1, (int64_t)(size / sizeof(float)), ACL_FLOAT, false);
	struct matrix target = matrix_create(1, (int64_t)(size / sizeof(float)), ACL_FLOAT, false);
	double worst = INFINITY;
	void *pinned;

	CHECK(aclrtMallocHost(&pinned, size));
	struct copy up = { target.device, pinned, size }, down = { pinned, source.device, size };
	struct contender timed[] = {
		{ run_blocking, &(struct copy){ target.device, source.host, size } },
		{ run_blocking, &up },
		{ run_blocking, &down },
		{ run_queued, &up },
		{ run_queued, &down },
		{ run_memcpy, &(struct copy){ target.host, source.host, size } }
	};
	const struct contender *peer = &timed[countof(timed) - 1];

	compare(timed, countof(timed));
	printf("%9zu %12.1f", size >> 10, (double)size * 1e-9 / median(peer->seconds, ROUNDS));
	for (const struct contender *ours = timed; ours < peer; ours++) {
		printf(" %11.2fx", speedup(ours, peer));
		if (ours > timed)
			worst = fmin(worst, speedup(ours, peer));
	}
	putchar('\n');
	CHECK(aclrtFreeHost(pinned));
	matrix_destroy(&source);
	matrix_destroy(&target);
	return worst;
}

void bench_copy(char **argv)
{
	static const size_t sizes[] = { 16 << 10, 1 << 20, 5000000, 64 << 20 };
	double worst = INFINITY;

	open_device();
	printf("%9s %12s %12s %12s %12s %12s %12s\n", "KiB", "memcpy GB/s", "pageable up",
	       "pinned up", "pinned down", "queued up", "queued down");
	for (size_t i = 0; i < countof(sizes); i++) {
		double ratio = compare_at(sizes[i]);

		if (sizes[i] >= TARGET_SIZE)
			worst = fmin(worst, ratio);
	}
	verdict("pinned copies of 1 MiB and more over memcpy(), worst", worst, "x", true, 0.9);
	close_device();
}
