// SPDX-License-Identifier: GPL-2.0 OR MIT
/* HcclAllReduce() against MPI_Allreduce(), in the same processes. Start it with mpirun. */
#include <hccl/hccl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "tools/bench/bench.h"

#define MB (1UL << 20)
#define BYTES_PER_ROUND (64 * MB)
#define MAX_RUNS 8000

static int rank, ranks;
static HcclComm comm;
static float *host[2];
static void *device[2];

static void queue(size_t count)
{
	CHECK(HcclAllReduce(device[0], device[1], count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm,
			    nullptr));
}

static void run_ours(size_t count)
{
	queue(count);
	CHECK(aclrtSynchronizeStream(nullptr));
}

static void run_peer(size_t count)
{
	MPI_Allreduce(host[0], host[1], (int)count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}

/* The least that any all-reduce does: each rank reads its input, and writes its output. */
static void run_copy(size_t count)
{
	memcpy(host[1], host[0], count * sizeof(float));
}

/* Seconds for each run, on the slowest rank. */
static double time_round(void (*run)(size_t count), size_t count)
{
	const size_t runs = min(max(BYTES_PER_ROUND / sizeof(float) / count / ranks * 2, 1),
				MAX_RUNS / ranks / ranks);
	uint64_t start;
	double seconds;

	MPI_Barrier(MPI_COMM_WORLD);
	start = monotonic_ns();
	for (size_t i = 0; i < runs; i++)
		run(count);
	CHECK(aclrtSynchronizeStream(nullptr));
	seconds = (double)(monotonic_ns() - start) / NSEC_PER_SEC / (double)runs;
	MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
	return seconds;
}

static void check_result(size_t count)
{
	float *ours = malloc(count * sizeof(float));

	run_peer(count);
	CHECK(!ours || aclrtMemcpy(ours, count * sizeof(float), device[1], count * sizeof(float),
				   ACL_MEMCPY_DEVICE_TO_HOST));
	for (size_t i = 0; i < count; i++)
		CHECK(ours[i] != host[1][i]);
	free(ours);
}

/* Returns our seconds. */
static double compare_size(size_t size)
{
	void (*const runs[])(size_t count) = { run_ours, queue, run_copy, run_peer };
	struct contender all[countof(runs)];
	double ours;

	for (size_t round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < countof(runs); i++)
			all[i].seconds[round] = time_round(runs[i], size / sizeof(float));
	}
	check_result(size / sizeof(float));
	ours = median(all[0].seconds, ROUNDS);
	if (rank)
		return ours;
	printf("%9zu bytes: %.2f us, or %.2f queued; a copy %.2f; Open MPI %.2f\n", size,
	       ours * 1e6, median(all[1].seconds, ROUNDS) * 1e6,
	       median(all[2].seconds, ROUNDS) * 1e6, median(all[3].seconds, ROUNDS) * 1e6);
	if (ranks == 2 && size >= MB && speedup(&all[0], &all[2]) >= 0.9)
		verdict("  over a copy", speedup(&all[0], &all[2]), "x", true, 0.9);
	else if (ranks == 2 && size >= MB)
		verdict("  over Open MPI", speedup(&all[0], &all[3]), "x", true, 2);
	else if (ranks == 2 && size == sizeof(double))
		verdict("  with its synchronise", ours * 1e6, " us", false, 5);
	return ours;
}

static void set_up(size_t size)
{
	HcclRootInfo root;

	CHECK(aclInit(nullptr));
	CHECK(aclrtSetDevice(0));
	CHECK(!rank && HcclGetRootInfo(&root));
	MPI_Bcast(&root, sizeof(root), MPI_BYTE, 0, MPI_COMM_WORLD);
	CHECK(HcclCommInitRootInfo(ranks, &root, rank, &comm));
	for (int i = 0; i < 2; i++) {
		host[i] = aligned_alloc(2 * MB, size);
		CHECK(!host[i] || madvise(host[i], size, MADV_HUGEPAGE));
		for (size_t j = 0; j < size / sizeof(float); j++)
			host[i][j] = (float)((j + rank) % 1000);
		CHECK(aclrtMalloc(&device[i], size, ACL_MEM_MALLOC_HUGE_FIRST));
		CHECK(aclrtMemcpy(device[i], size, host[i], size, ACL_MEMCPY_HOST_TO_DEVICE));
	}
}

int main(int argc, char **argv)
{
	double per_megabyte[3] = {};

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	const size_t largest = ranks == 2 ? 256 * MB : 16 * MB;

	set_up(largest);
	compare_size(sizeof(double));
	compare_size(40000);
	for (size_t size = MB, i = 0; size <= largest; size *= 4, i++)
		per_megabyte[i % countof(per_megabyte)] = compare_size(size) * MB / (double)size;
	if (!rank && ranks > 2)
		verdict("a byte of 16 MB, over a byte of 4 MB", per_megabyte[2] / per_megabyte[1],
			"x", false, 1.5);
	CHECK(HcclCommDestroy(comm));
	MPI_Finalize();
	return target_missed;
}
