/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Tensors in pinned memory, with random layouts, that a test can read element by element. */
#ifndef SELFTESTS_TENSORS_H
#define SELFTESTS_TENSORS_H

#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_matmul.h>

#include "selftests/common/acl.h"
#include "selftests/common/numbers.h"

#define MAX_RANK 8

struct shape {
	int rank;
	int64_t size[MAX_RANK];
};

#define SHAPE(...) ((struct shape){ countof((int64_t[]){ __VA_ARGS__ }), { __VA_ARGS__ } })

struct tensor {
	struct shape shape;
	int64_t stride[MAX_RANK];
	int64_t offset;
	uint32_t type;
	void *memory;
	int64_t storage; /* elements */
	aclTensor *handle;
};

enum layout { CONTIGUOUS, LAST_TWO_SWAPPED, SHUFFLED };

static inline int64_t count_of(const struct shape *shape)
{
	int64_t count = 1;

	for (int i = 0; i < shape->rank; i++)
		count *= shape->size[i];
	return count;
}

static inline void describe(struct tensor *tensor)
{
	static const aclDataType types[] = { [VDAVINCI_TYPE_F32] = ACL_FLOAT,
					     [VDAVINCI_TYPE_F16] = ACL_FLOAT16,
					     [VDAVINCI_TYPE_BF16] = ACL_BF16 };

	aclDestroyTensor(tensor->handle);
	tensor->handle = aclCreateTensor(tensor->shape.size, tensor->shape.rank,
					 types[tensor->type], tensor->stride, tensor->offset,
					 ACL_FORMAT_ND, &tensor->storage, 1, tensor->memory);
}

/* All of its storage, gaps included, is filled from @generate. */
static inline struct tensor make_tensor(TEST_STATE, struct shape shape, uint32_t type,
					enum layout layout, double (*generate)(void))
{
	struct tensor tensor = { shape, .type = type, .storage = 1 };
	int order[MAX_RANK];

	for (int i = 0; i < shape.rank; i++) {
		int other = layout == SHUFFLED ? random_between(0, i) : i;

		if (layout == LAST_TWO_SWAPPED && i && i == shape.rank - 1)
			other = i - 1;
		order[i] = i;
		order[i] = order[other];
		order[other] = i;
	}
	for (int i = shape.rank; i--;) {
		int axis = order[i], twist = layout == SHUFFLED ? random_between(0, 7) : -1;
		int64_t size = max(shape.size[axis], 1);

		tensor.storage *= twist == 0 && tensor.storage == 1 ? 2 : 1;
		tensor.stride[axis] = twist == 1 ? -tensor.storage : tensor.storage;
		tensor.offset += twist == 1 ? (size - 1) * tensor.storage : 0;
		tensor.storage *= size + (twist == 2);
	}
	tensor.offset += layout == SHUFFLED;
	tensor.storage += layout == SHUFFLED;

	tensor.memory = pinned_memory(_metadata, tensor.storage * vdavinci_type_size(type));
	for (int64_t i = 0; i < tensor.storage; i++)
		put_number(tensor.memory, type, i, generate());
	describe(&tensor);
	return tensor;
}

#define TENSOR(...) make_tensor(_metadata, __VA_ARGS__)
#define ANY_LAYOUT ((enum layout)random_between(CONTIGUOUS, SHUFFLED))

static inline void destroy_tensor(struct tensor *tensor)
{
	aclDestroyTensor(tensor->handle);
	aclrtFreeHost(tensor->memory);
}

#define OWNED [[gnu::cleanup(destroy_tensor)]] struct tensor

/* Where element @flat of @space is, with the first @rank axes of @tensor broadcast to that. */
static inline int64_t locate(const struct tensor *tensor, int rank, const struct shape *space,
			     int64_t flat)
{
	int64_t index = tensor->offset;

	for (int back = 1; back <= rank; back++) {
		int64_t size = max(space->size[space->rank - back], 1);

		if (tensor->shape.size[rank - back] > 1)
			index += flat % size * tensor->stride[rank - back];
		flat /= size;
	}
	return index;
}

static inline double value_at(const struct tensor *tensor, const struct shape *space, int64_t flat)
{
	return get_number(tensor->memory, tensor->type,
			  locate(tensor, tensor->shape.rank, space, flat));
}

/* A shape that broadcasts to @shape. */
static inline struct shape broadcast_source(struct shape shape)
{
	struct shape source = { random_bits() % 3 ? shape.rank : random_between(0, shape.rank) };

	for (int i = 0; i < source.rank; i++)
		source.size[i] = random_bits() % 3 ? shape.size[shape.rank - source.rank + i] : 1;
	return source;
}

typedef aclnnStatus second_call_t(void *workspace, uint64_t size, aclOpExecutor *executor,
				  aclrtStream stream);

/* An operator's second call, with a workspace, and a synchronise. */
static inline aclnnStatus finish(TEST_STATE, second_call_t *second_call, uint64_t size,
				 aclOpExecutor *executor)
{
	void *workspace = size ? device_memory(_metadata, size) : nullptr;
	int result = second_call(workspace, size, executor, nullptr) ?:
			     aclrtSynchronizeStream(nullptr);

	if (workspace)
		aclrtFree(workspace);
	return result;
}

static inline aclnnStatus add(TEST_STATE, const aclTensor *self, const aclTensor *other,
			      float alpha, aclTensor *out)
{
	aclScalar *scalar = aclCreateScalar(&alpha, ACL_FLOAT);
	aclOpExecutor *executor;
	uint64_t size;
	int result = aclnnAddGetWorkspaceSize(self, other, scalar, out, &size, &executor);

	aclDestroyScalar(scalar);
	return result ?: finish(_metadata, aclnnAdd, size, executor);
}

static inline aclnnStatus matmul(TEST_STATE, const aclTensor *self, const aclTensor *mat2,
				 aclTensor *out, int8_t math_type)
{
	aclOpExecutor *executor;
	uint64_t size;

	TRY(aclnnMatmulGetWorkspaceSize(self, mat2, out, math_type, &size, &executor));
	return finish(_metadata, aclnnMatmul, size, executor);
}

#endif
