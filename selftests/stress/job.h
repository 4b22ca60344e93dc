/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What each process of a stress test does: a little of everything, with its results checked. */
#ifndef SELFTESTS_JOB_H
#define SELFTESTS_JOB_H

#include <aclnnop/aclnn_matmul.h>

#include "effort.h"
#include "selftests/runtime/samples.h"

static inline bool succeeded(aclError result)
{
	if (result)
		fprintf(stderr, "# error %d: %s\n", result, aclGetRecentErrMsg() ?: "");
	return !result;
}

/* Without the harness, whose state the processes would share. */
#define CALL(call) INSIST(succeeded(call))

static inline void join_device(int number)
{
	uint32_t count;

	CALL(aclInit(nullptr));
	CALL(aclrtGetDeviceCount(&count));
	CALL(aclrtSetDevice(number % count));
}

static inline void queue_square(float *matrix, float *square, int64_t side, aclrtStream stream)
{
	const int64_t shape[] = { side, side };
	aclTensor *in =
		aclCreateTensor(shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 2, matrix);
	aclTensor *out =
		aclCreateTensor(shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 2, square);
	aclOpExecutor *executor;
	uint64_t workspace;

	CALL(aclnnMatmulGetWorkspaceSize(in, in, out, 0, &workspace, &executor));
	CALL(aclnnMatmul(nullptr, workspace, executor, stream));
	aclDestroyTensor(in);
	aclDestroyTensor(out);
}

/* One stream squares a matrix of small integers, which is exact, and another brings it back. */
static inline void square_a_matrix(unsigned int *seed, aclrtStream streams[2])
{
	int side = 1 + rand_r(seed) % repeats(96, 12), count = side * side;
	size_t size = count * sizeof(float);
	float *host, *device;
	aclrtEvent done;

	CALL(aclrtMallocHost((void **)&host, 2 * size));
	CALL(aclrtMalloc((void **)&device, 2 * size + rand_r(seed) % MiB,
			 ACL_MEM_MALLOC_HUGE_FIRST));
	CALL(aclrtCreateEvent(&done));
	for (int i = 0; i < count; i++)
		host[i] = (float)(rand_r(seed) % 17 - 8);
	CALL(aclrtMemcpyAsync(device, size, host, size, ACL_MEMCPY_HOST_TO_DEVICE, streams[0]));
	queue_square(device, device + count, side, streams[0]);
	CALL(aclrtRecordEvent(done, streams[0]));
	CALL(aclrtStreamWaitEvent(streams[1], done));
	CALL(aclrtMemcpyAsync(host + count, size, device + count, size, ACL_MEMCPY_DEVICE_TO_HOST,
			      streams[1]));
	CALL(aclrtSynchronizeStream(streams[1]));

	for (int i = 0; i < count; i += 1 + rand_r(seed) % side) {
		double sum = 0;

		for (int k = 0; k < side; k++)
			sum += (double)host[i - i % side + k] * host[k * side + i % side];
		INSIST(host[count + i] == sum);
	}
	CALL(aclrtDestroyEvent(done));
	CALL(aclrtFree(device));
	CALL(aclrtFreeHost(host));
}

/* From a kernel file that is loaded for the purpose. */
static inline void replay_a_graph(unsigned int *seed, aclrtStream stream)
{
	uint32_t blocks = 1 + rand_r(seed) % 16, replays = 1 + rand_r(seed) % 8;
	aclrtFuncHandle kernel;
	aclrtBinHandle binary;
	uint64_t *numbers;
	aclmdlRI graph;

	CALL(aclrtBinaryLoadFromData(samples_elf, sizeof(samples_elf), nullptr, &binary));
	CALL(aclrtBinaryGetFunction(binary, "number_blocks", &kernel));
	CALL(aclrtMallocHost((void **)&numbers, blocks * sizeof(*numbers)));
	memset(numbers, 0, blocks * sizeof(*numbers));
	CALL(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
	CALL(LAUNCH(kernel, blocks, stream, WORD(numbers), *seed));
	CALL(aclmdlRICaptureEnd(stream, &graph));
	for (uint32_t i = 0; i < replays; i++)
		CALL(aclmdlRIExecuteAsync(graph, stream));
	CALL(aclrtSynchronizeStream(stream));
	for (uint64_t i = 0; i < blocks; i++)
		INSIST(numbers[i] == replays * (*seed + i));
	CALL(aclmdlRIDestroy(graph));
	CALL(aclrtFreeHost(numbers));
	CALL(aclrtBinaryUnLoad(binary));
}

static inline void do_job(unsigned int seed)
{
	aclrtStream streams[2];

	CALL(aclrtCreateStream(&streams[0]));
	CALL(aclrtCreateStream(&streams[1]));
	square_a_matrix(&seed, streams);
	replay_a_graph(&seed, streams[0]);
	CALL(aclrtDestroyStream(streams[0]));
	CALL(aclrtDestroyStream(streams[1]));
}

/* A process from start to end. The caller must not have touched AscendCL. */
static inline pid_t start_jobs(int number, int jobs)
{
	pid_t child = fork_child();

	if (child)
		return child;
	join_device(number);
	for (int i = 0; i < jobs; i++)
		do_job(number * jobs + i);
	CALL(aclFinalize());
	_exit(0);
}

#endif
