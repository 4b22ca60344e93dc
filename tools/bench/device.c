// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The device's side of the benchmarks: its data, and the calls that are timed. */
#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_matmul.h>
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "bench.h"

#define HUGE_PAGE ((size_t)2 << 20)

void open_device(void)
{
	CHECK(aclInit(nullptr));
	CHECK(aclrtSetDevice(0));
}

void close_device(void)
{
	CHECK(aclrtResetDevice(0));
	CHECK(aclFinalize());
}

static float *allocate(size_t count)
{
	size_t size = count * sizeof(float), alignment = size < HUGE_PAGE ? 64 : HUGE_PAGE;
	float *memory = aligned_alloc(alignment, ALIGN(size, alignment));

	if (!memory)
		err(2, "cannot allocate a matrix");
	if (alignment == HUGE_PAGE)
		madvise(memory, size, MADV_HUGEPAGE);
	return memory;
}

struct matrix matrix_create(int64_t rows, int64_t columns, aclDataType type, bool transposed)
{
	const int64_t shape[] = { rows, columns }, by_columns[] = { 1, rows };
	struct matrix matrix = { .count = rows * columns };
	size_t size = matrix.count * aclDataTypeSize(type);
	void *typed = allocate(matrix.count);
	static uint32_t seed;

	matrix.host = allocate(matrix.count);
	for (size_t i = 0; i < matrix.count; i++) {
		seed = seed * 1664525 + 1013904223;
		matrix.host[i] = (float)(seed >> 8) * 0x1p-23F - 1;
		if (type == ACL_FLOAT16)
			((_Float16 *)typed)[i] = (_Float16)matrix.host[i];
		else if (type == ACL_BF16)
			((__bf16 *)typed)[i] = (__bf16)matrix.host[i];
		else
			((float *)typed)[i] = matrix.host[i];
	}
	CHECK(aclrtMalloc(&matrix.device, size, ACL_MEM_MALLOC_HUGE_FIRST));
	CHECK(aclrtMemcpy(matrix.device, size, typed, size, ACL_MEMCPY_HOST_TO_DEVICE));
	matrix.tensor = aclCreateTensor(shape, 2, type, transposed ? by_columns : nullptr, 0,
					ACL_FORMAT_ND, shape, 2, matrix.device);
	free(typed);
	return matrix;
}

void matrix_destroy(struct matrix *matrix)
{
	aclDestroyTensor(matrix->tensor);
	CHECK(aclrtFree(matrix->device));
	free(matrix->host);
}

void matrix_check(const struct matrix *matrix, double tolerance)
{
	size_t size = matrix->count * sizeof(float);
	float *ours = allocate(matrix->count);

	CHECK(aclrtMemcpy(ours, size, matrix->device, size, ACL_MEMCPY_DEVICE_TO_HOST));
	for (size_t i = 0; i < matrix->count; i++) {
		if (!(fabsf(ours[i] - matrix->host[i]) <= tolerance))
			errx(2, "element %zu is %g, and the peer has %g", i, ours[i],
			     matrix->host[i]);
	}
	free(ours);
}

void run_matmul(void *matrices)
{
	const struct matrix *m = matrices;
	aclOpExecutor *executor;
	uint64_t size;

	CHECK(aclnnMatmulGetWorkspaceSize(m[0].tensor, m[1].tensor, m[2].tensor, 1, &size,
					  &executor));
	CHECK(aclnnMatmul(nullptr, size, executor, nullptr));
	CHECK(aclrtSynchronizeStream(nullptr));
}

void run_add(void *matrices)
{
	aclScalar *one = aclCreateScalar(&(float){ 1 }, ACL_FLOAT);
	const struct matrix *m = matrices;
	aclOpExecutor *executor;
	uint64_t size;

	CHECK(aclnnAddGetWorkspaceSize(m[0].tensor, m[1].tensor, one, m[2].tensor, &size,
				       &executor));
	CHECK(aclnnAdd(nullptr, size, executor, nullptr));
	CHECK(aclrtSynchronizeStream(nullptr));
	aclDestroyScalar(one);
}
