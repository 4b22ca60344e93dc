// SPDX-License-Identifier: GPL-2.0 OR MIT
/* aclnnAdd, and the tensors, scalars and executors that all operators take. */
#include "tensors.h"

DEVICE_FIXTURE

#define F32 VDAVINCI_TYPE_F32
#define INVALID ACLNN_ERR_PARAM_INVALID

/* With these and the alphas below, the sum is exact in binary32. */
static double awkward_real(void)
{
	static const double edges[] = { NAN, INFINITY, -INFINITY, 0, 65504 };

	return random_bits() % 64 ? random_between(-255, 255) / 16.0 : PICK(edges);
}

static double unwritten(void)
{
	return -7;
}

static void check_add(TEST_STATE, struct shape shape, struct shape other_shape, bool swap)
{
	static const float alphas[] = { 1, 1, -1, 0.5F, 0, 3 };
	uint32_t type = PICK(float_types);
	bool mixed = random_bits() % 4 == 0;
	OWNED a = TENSOR(swap ? other_shape : shape, type, ANY_LAYOUT, awkward_real);
	OWNED b = TENSOR(swap ? shape : other_shape, mixed ? PICK(float_types) : type, ANY_LAYOUT,
			 awkward_real);
	OWNED out = TENSOR(shape, mixed ? PICK(float_types) : type, ANY_LAYOUT, unwritten);
	/* Two types promote to the wider one, and fp16 with bf16 to fp32. */
	uint32_t promoted = a.type == b.type ? a.type : F32;
	float alpha = PICK(alphas);

	ASSERT_OK(add(_metadata, a.handle, b.handle, alpha, out.handle));
	for (int64_t i = 0; i < count_of(&shape); i++) {
		double sum = value_at(&a, &shape, i) + alpha * value_at(&b, &shape, i);
		double expected = stored_as(out.type, stored_as(promoted, sum));

		ASSERT_TRUE(same_number(expected, value_at(&out, &shape, i)))
		TH_LOG("element %ld is %a, not %a", i, value_at(&out, &shape, i), expected);
		put_number(out.memory, out.type, locate(&out, shape.rank, &shape, i), unwritten());
	}
	for (int64_t i = 0; i < out.storage; i++)
		ASSERT_TRUE(get_number(out.memory, out.type, i) == unwritten());
}

TEST_F(device, random_shapes_strides_and_types)
{
	for (int round = 0; round < repeats(600, 40); round++) {
		struct shape shape = { random_between(0, MAX_RANK) };

		for (int i = 0; i < shape.rank; i++)
			shape.size[i] = random_between(round % 20 != 0, shape.rank > 3 ? 4 : 40);
		check_add(_metadata, shape, broadcast_source(shape), round % 2);
	}
}

TEST_F(device, tensors_of_many_tiles)
{
	const struct shape shapes[] = {
		SHAPE(70001),	 SHAPE(3, 66000),   SHAPE(30000, 3),
		SHAPE(301, 517), SHAPE(5, 90, 300), SHAPE(2, 3, 40, 50, 7)
	};

	for (int round = 0; round < repeats(6, 1) * (int)countof(shapes); round++) {
		struct shape shape = shapes[round % countof(shapes)];

		check_add(_metadata, shape, round % 4 ? broadcast_source(shape) : shape, round % 3);
	}
}

TEST_F(device, denormals_are_kept)
{
	OWNED x = TENSOR(SHAPE(1), F32, CONTIGUOUS, unwritten);

	*(float *)x.memory = 0x1p-149F;
	ASSERT_OK(add(_metadata, x.handle, x.handle, 2, x.handle));
	EXPECT_TRUE(*(float *)x.memory == 0x3p-149F);
}

/* x = x + x', and then x = x + its own first row. */
TEST_F(device, an_output_that_overlaps_an_input)
{
	enum { SIDE = 200 };
	static float before[SIDE][SIDE];
	OWNED x = TENSOR(SHAPE(SIDE, SIDE), F32, CONTIGUOUS, small_integer);
	float (*now)[SIDE] = x.memory;
	struct tensor view = x;

	view.handle = nullptr;
	for (int64_t row_stride = 1; row_stride >= 0; row_stride--) {
		memcpy(before, now, sizeof(before));
		view.stride[0] = row_stride;
		view.stride[1] = row_stride ? SIDE : 1;
		describe(&view);
		ASSERT_OK(add(_metadata, x.handle, view.handle, 1, x.handle));
		for (int i = 0; i < SIDE * SIDE; i++) {
			int r = i / SIDE, c = i % SIDE;

			ASSERT_TRUE(now[r][c] ==
				    before[r][c] + (row_stride ? before[c][r] : before[0][c]));
		}
	}
	aclDestroyTensor(view.handle);
}

TEST_F(device, alpha_of_any_real_type)
{
	aclScalar *alphas[] = {
		aclCreateScalar(&(double){ 2 }, ACL_DOUBLE),
		aclCreateScalar(&(int64_t){ 2 }, ACL_INT64),
		aclCreateScalar(&(_Float16){ 2 }, ACL_FLOAT16),
		aclCreateScalar(&(__bf16){ 2 }, ACL_BF16),
		aclCreateScalar(&(uint8_t){ 2 }, ACL_UINT8),
	};
	OWNED x = TENSOR(SHAPE(1), F32, CONTIGUOUS, unwritten);

	for (size_t i = 0; i < countof(alphas); i++) {
		aclOpExecutor *executor;
		uint64_t size;

		*(float *)x.memory = 5;
		ASSERT_OK(aclnnAddGetWorkspaceSize(x.handle, x.handle, alphas[i], x.handle, &size,
						   &executor));
		ASSERT_OK(aclDestroyScalar(alphas[i]));
		EXPECT_EQ(0, size);
		ASSERT_OK(finish(_metadata, aclnnAdd, size, executor));
		EXPECT_TRUE(*(float *)x.memory == 15);
	}
}

static aclnnStatus add_to_itself(TEST_STATE, aclTensor *tensor)
{
	aclnnStatus result = add(_metadata, tensor, tensor, 1, tensor);

	aclDestroyTensor(tensor);
	return result;
}

#define ADD_TO_ITSELF(rank, type, strides, format, memory) \
	add_to_itself(_metadata,                           \
		      aclCreateTensor(sizes, rank, type, strides, 0, format, nullptr, 0, memory))

TEST_F(device, bad_arguments_are_named)
{
	const int64_t sizes[] = { 2, 1, 1, 1, 1, 1, 1, 1, 1 }, far = INT64_MAX, zero = 0,
		      negative = -1;
	OWNED a = TENSOR(SHAPE(2, 3), F32, CONTIGUOUS, unwritten);
	OWNED b = TENSOR(SHAPE(4), F32, CONTIGUOUS, unwritten);
	const aclFormat nd = ACL_FORMAT_ND;

	EXPECT_ERROR(ACLNN_ERR_PARAM_NULLPTR, add(_metadata, a.handle, nullptr, 1, a.handle),
		     "EZ1001", "aclnnAddGetWorkspaceSize: other is NULL");
	EXPECT_ERROR(INVALID, add(_metadata, a.handle, b.handle, 1, a.handle),
		     "self [2, 3] and other [4]");
	EXPECT_ERROR(INVALID, add(_metadata, a.handle, a.handle, 1, b.handle),
		     "out is [4], not [2, 3]");
	EXPECT_ERROR(INVALID, ADD_TO_ITSELF(1, ACL_COMPLEX64, nullptr, nd, a.memory),
		     "data type 16");
	EXPECT_ERROR(INVALID, ADD_TO_ITSELF(9, ACL_FLOAT, nullptr, nd, a.memory), "9 dimensions");
	EXPECT_ERROR(INVALID, ADD_TO_ITSELF(1, ACL_FLOAT, nullptr, ACL_FORMAT_NC1HWC0, a.memory),
		     "format");
	EXPECT_ERROR(INVALID, ADD_TO_ITSELF(1, ACL_FLOAT, &far, nd, a.memory), "reaches further");
	EXPECT_ERROR(INVALID, ADD_TO_ITSELF(1, ACL_FLOAT, &zero, nd, a.memory), "out has stride 0");
	EXPECT_ERROR(INVALID, ADD_TO_ITSELF(1, ACL_FLOAT, nullptr, nd, (char *)a.memory + 1),
		     "misaligned");
	EXPECT_ERROR(ACLNN_ERR_PARAM_NULLPTR, ADD_TO_ITSELF(1, ACL_FLOAT, nullptr, nd, nullptr),
		     "address");
	EXPECT_ERROR(NULL,
		     aclCreateTensor(&negative, 1, ACL_FLOAT, nullptr, 0, nd, nullptr, 0, nullptr),
		     "viewDims[0]");
	EXPECT_ERROR(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
		     ADD_TO_ITSELF(1, ACL_FLOAT, &(int64_t){ 100 }, nd, a.memory), "out-of-bounds");

	ASSERT_OK(aclrtResetDevice(0));
	EXPECT_ERROR(ACLNN_ERR_RUNTIME_ERROR, add(_metadata, a.handle, a.handle, 1, a.handle),
		     "aclrtSetDevice()");
}

TEST_F(device, executors)
{
	OWNED x = TENSOR(SHAPE(2, 2), F32, CONTIGUOUS, unwritten);
	aclTensor *row = aclCreateTensor(&(int64_t){ 2 }, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND,
					 nullptr, 0, x.memory);
	aclScalar *one = aclCreateScalar(&(float){ 1 }, ACL_FLOAT);
	void *workspace = device_memory(_metadata, 64);
	aclOpExecutor *once, *often;
	uint64_t size;

	ASSERT_OK(aclnnAddGetWorkspaceSize(x.handle, row, one, x.handle, &size, &once));
	ASSERT_OK(aclnnAddGetWorkspaceSize(x.handle, row, one, x.handle, &size, &often));
	aclDestroyScalar(one);
	aclDestroyTensor(row);
	EXPECT_ERROR(ACLNN_ERR_PARAM_NULLPTR, aclnnAdd(nullptr, size, once, nullptr),
		     "workspace is NULL");
	EXPECT_ERROR(INVALID, aclnnAdd(workspace, size - 1, once, nullptr), "workspaceSize");
	EXPECT_ERROR(INVALID, aclnnMatmul(workspace, size, once, nullptr), "aclnnAdd's");
	ASSERT_OK(aclnnAdd(workspace, size, once, nullptr));
	EXPECT_ERROR(INVALID, aclnnAdd(workspace, size, once, nullptr), "already");

	ASSERT_OK(aclSetAclOpExecutorRepeatable(often));
	ASSERT_OK(aclnnAdd(workspace, size, often, nullptr));
	ASSERT_OK(finish(_metadata, aclnnAdd, size, often));
	ASSERT_OK(aclDestroyAclOpExecutor(often));
	EXPECT_ERROR(INVALID, aclDestroyAclOpExecutor(often), "already");
	EXPECT_TRUE(((float *)x.memory)[3] == 8 * unwritten());
}

TEST_F(device, a_repeatable_executor_follows_its_tensors)
{
	OWNED x = TENSOR(SHAPE(3), F32, CONTIGUOUS, unwritten);
	OWNED y = TENSOR(SHAPE(3), F32, CONTIGUOUS, unwritten);
	OWNED stranger = TENSOR(SHAPE(3), F32, CONTIGUOUS, unwritten);
	float *moved = pinned_memory(_metadata, 9 * sizeof(float));
	aclScalar *one = aclCreateScalar(&(float){ 1 }, ACL_FLOAT);
	aclOpExecutor *executor;
	uint64_t size;

	memcpy(moved, (float[]){ 1, 2, 3, 4, 5, 6 }, 6 * sizeof(float));
	ASSERT_OK(aclnnAddGetWorkspaceSize(x.handle, x.handle, one, y.handle, &size, &executor));
	aclDestroyScalar(one);
	EXPECT_ERROR(INVALID, aclSetTensorAddr(executor, 0, x.handle, moved), "not repeatable");
	ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
	EXPECT_ERROR(INVALID, aclSetTensorAddr(executor, 0, stranger.handle, moved),
		     "does not access");
	ASSERT_OK(aclSetOutputTensorAddr(executor, 0, y.handle, moved + 6));
	for (size_t first = 0; first < 6; first += 3) {
		ASSERT_OK(aclSetInputTensorAddr(executor, 0, x.handle, moved + first));
		ASSERT_OK(finish(_metadata, aclnnAdd, size, executor));
		EXPECT_TRUE(moved[8] == 2 * moved[first + 2]);
	}
	EXPECT_TRUE(*(float *)y.memory == unwritten());
	ASSERT_OK(aclDestroyAclOpExecutor(executor));
}

TEST_HARNESS_MAIN
