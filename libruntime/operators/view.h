/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Tensors as operators see them: checked, and in the device's terms. Views are values. */
#ifndef VIEW_H
#define VIEW_H

#include <vdavinci/tiling.h>

#include "libruntime/aclnn/meta.h"

#define MAX_RANK ACLEXT_MAX_RANK
#define OPERANDS VD_OPERANDS

enum {
	F32 = VDAVINCI_TYPE_F32,
	F16 = VDAVINCI_TYPE_F16,
	BF16 = VDAVINCI_TYPE_BF16,
	I8 = VDAVINCI_TYPE_I8,
	U8 = VDAVINCI_TYPE_U8,
	I16 = VDAVINCI_TYPE_I16,
	I32 = VDAVINCI_TYPE_I32,
	I64 = VDAVINCI_TYPE_I64,
	BOOL = VDAVINCI_TYPE_BOOL,
};

enum view_place {
	ON_DEVICE,
	IN_WORKSPACE,
	CONSTANT, /* one F32 or I64, which travels with a map's arguments */
};

struct view {
	const char *name;
	union {
		uint64_t address; /* of the first element, or its offset in the workspace */
		double real; /* of a constant */
		int64_t integer;
	};
	const aclTensor *tensor; /* that it is a part of; NULL in the workspace */
	void *data; /* that tensor's address */
	enum view_place place;
	uint32_t type; /* NONE for an optional one that is absent */
	size_t rank;
	struct aclextAxis axis[MAX_RANK];
};

/* Room for the text of a shape. */
struct shape_text {
	char text[MAX_RANK * 22 + 4];
};

struct shape_text shape_text(const struct view *view);
#define SHAPE(view) (shape_text(view).text)

/* NONE if it is not supported. */
uint32_t type_of_acl(aclDataType type);
aclDataType type_to_acl(uint32_t type);
const char *type_name(uint32_t type);
uint32_t type_promote(uint32_t a, uint32_t b);

static inline bool type_is_float(uint32_t type)
{
	return type == F32 || type == F16 || type == BF16;
}

/* In ascending order: bool, integer, float. */
static inline int type_kind(uint32_t type)
{
	return (type != BOOL) + type_is_float(type);
}

/* What sums and intermediate results of @type are kept in. */
static inline uint32_t type_widened(uint32_t type)
{
	return type_is_float(type) ? F32 : I64;
}

aclnnStatus view_of_tensor(const char *call, const char *name, const aclTensor *tensor,
			   struct view *view);
/* For a tensor that has been read, and whose type is to be @type. */
aclnnStatus view_of_info(const char *call, const char *name, const aclextTensorInfo *tensor,
			 uint32_t type, struct view *view);
/* Also refuses one in which several elements are the same memory. */
aclnnStatus view_of_output(const char *call, const char *name, const aclTensor *tensor,
			   struct view *view);
/* A constant of type F32, I64 or BOOL. */
aclnnStatus view_of_scalar(const char *call, const char *name, const aclScalar *scalar,
			   struct view *view);

#define REAL(value) (&(const struct view){ .real = (value), .place = CONSTANT, .type = F32 })
#define INTEGER(value) (&(const struct view){ .integer = (value), .place = CONSTANT, .type = I64 })

static inline double constant_value(const struct view *constant)
{
	return constant->type == F32 ? constant->real : (double)constant->integer;
}

uint64_t view_elements(const struct view *view);
bool view_same_shape(const struct view *a, const struct view *b);
bool view_same_elements(const struct view *a, const struct view *b);
/* Of the caller's tensors, by each one's lowest and highest byte. */
bool view_may_overlap(const struct view *a, const struct view *b);

/* Gives both one shape, by NumPy's rule, except in the last @kept axes. False if there is none. */
bool view_broadcast(struct view *a, struct view *b, size_t kept);
/* Gives it the shape of @like. False if it does not broadcast to that. */
bool view_expand(struct view *view, const struct view *like);
/* Without a copy; false if its strides do not allow that. The number of elements is the same. */
bool view_reshape(struct view *view, size_t rank, const int64_t *sizes);
void view_insert_axis(struct view *view, size_t position);
void view_remove_axis(struct view *view, size_t position);
void view_move_axis(struct view *view, size_t from, size_t to);
struct view view_slice(const struct view *view, size_t axis, int64_t start, int64_t count,
		       int64_t step);
/* Leaves no gaps, with the axes in the order in which @like has them in memory. */
void view_lay_out_like(struct view *view, const struct view *like);

/* The low or the high half of each I64, as @type. */
struct view view_half(const struct view *wide, int high, uint32_t type);

/* The arguments of view_reshape(), and of others that take a shape. */
#define SIZES(...)                                       \
	countof((int64_t[]){ __VA_ARGS__ }), (int64_t[]) \
	{                                                \
		__VA_ARGS__                              \
	}

/* Only a shape. */
struct view view_shaped(size_t rank, const int64_t *sizes);
/* The product of the sizes of axes @first to @end - 1. */
int64_t view_span(const struct view *view, size_t first, size_t end);

static inline int64_t view_size(const struct view *view, size_t axis)
{
	return view->axis[axis].size;
}

#endif
