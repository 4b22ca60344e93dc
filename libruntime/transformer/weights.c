// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "weights.h"

#include <math.h>
#include <stdlib.h>

#include "libruntime/operators/layer.h"
#include "libruntime/operators/norm.h"
#include "libruntime/operators/product.h"
#include "libruntime/operators/scaled.h"

#define GROUP VDAVINCI_SCALE_GROUP
#define PANEL VDAVINCI_PANEL

static bool is_float(aclDataType type)
{
	return type_is_float(type_of_acl(type));
}

aclError check_weight_config(const vdtfConfig *config, aclDataType source_type)
{
	EXPECT(config->hiddenSize && config->hiddenSize <= MAX_WIDTH,
	       "hiddenSize is %u, not 1 to %d", config->hiddenSize, MAX_WIDTH);
	EXPECT((uint32_t)config->norm <= VDTF_LAYER_NORM, "norm is %d, which is no vdtfNorm",
	       config->norm);
	EXPECT(isfinite(config->epsilon) && config->epsilon > 0,
	       "epsilon is %g, not a small positive number", config->epsilon);
	EXPECT(is_float(config->weightType) || config->weightType == ACL_INT8 ||
		       config->weightType == ACL_INT4,
	       "weightType is %d, not a float type, ACL_INT8 or ACL_INT4", config->weightType);
	EXPECT(is_float(source_type),
	       "the weights have type %d, not ACL_FLOAT, ACL_FLOAT16 or ACL_BF16", source_type);
	return ACL_SUCCESS;
}

static aclError read_floats(const char *name, aclDataType type, const void *source, uint64_t first,
			    uint64_t count, float *floats)
{
	bool are_finite = true;

	EXPECT(source, "%s is NULL", name);
	for (uint64_t i = 0; i < count; i++) {
		floats[i] = type == ACL_FLOAT ? ((const float *)source)[first + i] :
			    type == ACL_BF16  ? (float)((const __bf16 *)source)[first + i] :
						(float)((const _Float16 *)source)[first + i];
		are_finite &= isfinite(floats[i]);
	}
	EXPECT(are_finite, "%s has a NaN or an infinity", name);
	return ACL_SUCCESS;
}

/* The one that is furthest from zero. */
static float extreme_of(const float *numbers, int64_t count)
{
	float extreme = 0;

	for (int64_t i = 0; i < count; i++)
		extreme = fabsf(numbers[i]) > fabsf(extreme) ? numbers[i] : extreme;
	return extreme;
}

static int quantise(float number, float scale, int least, int most)
{
	return scale ? (int)min(max(lrintf(number / scale), least), most) : 0;
}

/* The weights come first, and then the scales. */
static size_t scales_offset(const struct matrix *matrix)
{
	return matrix->type == ACL_INT4 ? ALIGN((size_t)matrix->outputs * matrix->inputs / 2, 64) :
					  ALIGN(matrix->outputs, PANEL) * matrix->inputs *
						  aclDataTypeSize(matrix->type);
}

static size_t scale_count(const struct matrix *matrix)
{
	return matrix->type == ACL_INT4 ? matrix->outputs * matrix->inputs / GROUP :
	       matrix->type == ACL_INT8 ? ALIGN(matrix->outputs, PANEL) :
					  0;
}

/* The extreme gets -8, the one value that has no opposite. */
static void pack_nibbles(const struct matrix *matrix, char *packed, int64_t output,
			 const float *row)
{
	uint8_t *bytes = (uint8_t *)packed + output * matrix->inputs / 2;
	float *scale = (float *)(packed + scales_offset(matrix)) + output * matrix->inputs / GROUP;

	for (const float *group = row; group < row + matrix->inputs; group += GROUP, scale++) {
		*scale = extreme_of(group, GROUP) / -8;
		for (int i = 0; i < GROUP; i += 2)
			*bytes++ = (quantise(group[i], *scale, -8, 7) & 15) |
				   (quantise(group[i + 1], *scale, -8, 7) & 15) << 4;
	}
}

static void pack_column(const struct matrix *matrix, char *packed, int64_t output, const float *row)
{
	const int64_t first = output / PANEL * matrix->inputs * PANEL + output % PANEL;
	float *scale = (float *)(packed + scales_offset(matrix));

	if (matrix->type == ACL_INT8)
		scale[output] = fabsf(extreme_of(row, matrix->inputs)) / INT8_MAX;
	for (int64_t i = 0, at = first; i < matrix->inputs; i++, at += PANEL) {
		if (matrix->type == ACL_INT8)
			((int8_t *)packed)[at] =
				(int8_t)quantise(row[i], scale[output], -INT8_MAX, INT8_MAX);
		else if (matrix->type == ACL_FLOAT16)
			((_Float16 *)packed)[at] = (_Float16)row[i];
		else if (matrix->type == ACL_BF16)
			((__bf16 *)packed)[at] = (__bf16)row[i];
		else
			((float *)packed)[at] = row[i];
	}
}

aclError upload(const void *bytes, size_t size, void **memory)
{
	TRY(aclrtMalloc(memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
	return aclrtMemcpy(*memory, size, bytes, size, ACL_MEMCPY_HOST_TO_DEVICE);
}

void free_device_memory(void *memory)
{
	if (memory)
		aclrtFree(memory);
}

/* @row has room for one. */
static aclError pack(const struct selection *selection, const struct matrix *matrix, char *packed,
		     float *row)
{
	int64_t output = 0;

	for (const struct rows *group = selection->groups;
	     group < selection->groups + countof(selection->groups); group++) {
		for (uint64_t i = group->first; i < group->first + group->count; i++) {
			TRY(read_floats(group->name, selection->type, group->matrix,
					i * selection->pitch + selection->first_column,
					selection->columns, row));
			EXPECT(matrix->type != ACL_FLOAT16 ||
				       isfinite((float)(_Float16)extreme_of(row, matrix->inputs)),
			       "%s has a number that is too large for ACL_FLOAT16", group->name);
			(matrix->type == ACL_INT4 ? pack_nibbles : pack_column)(matrix, packed,
										output++, row);
		}
	}
	return ACL_SUCCESS;
}

aclError matrix_create(const struct selection *selection, aclDataType type, struct matrix *matrix)
{
	const struct rows *groups = selection->groups;
	aclError result;
	char *packed;
	size_t size;

	*matrix = (struct matrix){ nullptr, type,
				   (int64_t)(groups[0].count + groups[1].count + groups[2].count),
				   (int64_t)selection->columns };
	EXPECT(type != ACL_INT4 || selection->columns % GROUP == 0,
	       "a rank has %lu inputs of %s, and ACL_INT4 takes a multiple of %d",
	       selection->columns, groups->name, GROUP);
	size = scales_offset(matrix) + scale_count(matrix) * sizeof(float);
	packed = calloc(1, size + selection->columns * sizeof(float));
	if (!packed)
		return FAIL_NO_MEMORY();
	result = pack(selection, matrix, packed, (float *)(packed + size)) ?:
			 upload(packed, size, &matrix->memory);
	free(packed);
	return result;
}

aclError norm_create(const vdtfConfig *config, aclDataType type, const void *weights,
		     const void *bias, struct norm *norm)
{
	aclError result;
	float *floats;

	*norm = (struct norm){ nullptr, config->hiddenSize, config->norm, config->epsilon, bias };
	EXPECT(!bias || config->norm == VDTF_LAYER_NORM, "an RMS norm has no bias");
	floats = calloc(2UL * config->hiddenSize, sizeof(*floats));
	if (!floats)
		return FAIL_NO_MEMORY();
	result = read_floats("a norm's weight", type, weights, 0, norm->size, floats);
	if (!result && bias)
		result = read_floats("a norm's bias", type, bias, 0, norm->size,
				     floats + norm->size);
	result = result ?: upload(floats, 2 * norm->size * sizeof(*floats), (void **)&norm->memory);
	free(floats);
	return result;
}

static void plan_nibbles_product(struct plan *plan, const struct view *y, const struct view *x,
				 const struct matrix *matrix, const struct vdavinci_step *steps,
				 const struct view *input)
{
	struct scaled_weights weights = {
		based_view(BASE_WEIGHTS, matrix->memory, VDAVINCI_TYPE_I4_LOW,
			   SIZES(matrix->outputs, matrix->inputs / 2)),
		matrix->inputs,
		matrix->outputs,
		.nibbles = true,
		.group = GROUP,
		.scale = based_view(BASE_WEIGHTS, (char *)matrix->memory + scales_offset(matrix),
				    F32, SIZES(matrix->outputs, matrix->inputs / GROUP)),
	};

	view_transpose(&weights.bytes);
	view_transpose(&weights.scale);
	plan_scaled_product(plan, y, x, &weights, steps, input);
}

static struct view as_image(struct view rows)
{
	view_insert_axis(&rows, 0);
	view_insert_axis(&rows, 0);
	return rows;
}

void plan_linear(struct plan *plan, const struct view *y, const struct view *x,
		 const struct matrix *matrix, const struct vdavinci_step *steps,
		 const struct view *input)
{
	if (matrix->type == ACL_INT4) {
		plan_nibbles_product(plan, y, x, matrix, steps, input);
		return;
	}
	const int64_t panels = DIV_ROUND_UP(matrix->outputs, PANEL);
	const struct view image = as_image(*y);
	struct layer layer = {
		as_image(*x),
		based_view(BASE_WEIGHTS, matrix->memory, type_of_acl(matrix->type),
			   SIZES(1, panels, matrix->inputs, PANEL)),
		.window = { { 1, 1 }, { 1, 1 }, { 1, 1 } },
		.groups = 1,
		.steps = steps,
	};

	if (matrix->type == ACL_INT8)
		layer.scale = based_view(BASE_WEIGHTS,
					 (char *)matrix->memory + scales_offset(matrix), F32,
					 SIZES(1, panels * PANEL));
	if (input)
		layer.input[0] = as_image(*input);
	plan_dense(plan, &image, &layer);
}

void plan_norm(struct plan *plan, const struct view *y, const struct view *x,
	       const struct norm *norm)
{
	struct view weights = based_view(BASE_WEIGHTS, norm->memory, F32, SIZES(norm->size)),
		    bias = based_view(BASE_WEIGHTS, norm->memory + norm->size, F32,
				      SIZES(norm->size));

	view_expand(&weights, x);
	view_expand(&bias, x);
	(norm->kind == VDTF_RMS_NORM ? plan_rms_norm : plan_standardise)(
		plan, TENSORS(x, y, &weights, norm->has_bias ? &bias : nullptr), norm->epsilon);
}
