// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A first program: upload, add a row to each row of a matrix, and download, all on one stream. */
#include <aclnnop/aclnn_add.h>

#include "common.h"

enum { ROWS = 2, COLUMNS = 4 };

static aclTensor *tensor(void *memory, int64_t rows)
{
	const int64_t shape[] = { rows, COLUMNS };

	return aclCreateTensor(shape, 2, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, shape, 2, memory);
}

int main(void)
{
	const float matrix[ROWS * COLUMNS] = { 0, 1, 2, 3, 4, 5, 6, 7 };
	const float row[COLUMNS] = { 1, 2, 3, 4 };
	float sum[ROWS * COLUMNS], factor = 10;
	aclOpExecutor *executor;
	uint64_t workspace_size;
	void *workspace = NULL;
	aclrtStream stream;

	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));
	CHECK(aclrtCreateStream(&stream));

	void *on_device = upload(matrix, sizeof(matrix) / sizeof(float));
	void *row_on_device = upload(row, COLUMNS);
	aclTensor *self = tensor(on_device, ROWS), *other = tensor(row_on_device, 1);
	aclScalar *alpha = aclCreateScalar(&factor, ACL_FLOAT);

	CHECK(aclnnAddGetWorkspaceSize(self, other, alpha, self, &workspace_size, &executor));
	if (workspace_size)
		workspace = device_memory(workspace_size);
	CHECK(aclnnAdd(workspace, workspace_size, executor, stream));
	CHECK(aclrtMemcpyAsync(sum, sizeof(sum), on_device, sizeof(sum), ACL_MEMCPY_DEVICE_TO_HOST,
			       stream));
	CHECK(aclrtSynchronizeStream(stream));

	for (int i = 0; i < ROWS * COLUMNS; i++) {
		printf("%g%c", sum[i], i % COLUMNS == COLUMNS - 1 ? '\n' : ' ');
		if (sum[i] != matrix[i] + factor * row[i % COLUMNS])
			return EXIT_FAILURE;
	}

	aclDestroyScalar(alpha);
	aclDestroyTensor(other);
	aclDestroyTensor(self);
	CHECK(aclrtDestroyStream(stream));
	return finish();
}
