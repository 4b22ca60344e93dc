/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_VIEW_H
#define VD_VIEW_H

#include "../host.h"
#include "uapi/vdavinci_isa.h"

/* Ways of reading an operand that only the cube unit asks for. */
enum {
	VD_TYPE_F32_VIA_F16 = 64,
	VD_TYPE_BF16_PAIR, /* the bits of a BF16, and above them those of its partner */
	VD_TYPE_BF16_ALONE, /* the same, with a zero partner */
	VD_TYPE_I8_GROUP, /* a word of as many I8 as the level multiplies at once: this, and its
			     partners */
	VD_TYPE_I8_ADJACENT, /* the same, from one element that holds them all */
};

/* The SIMD routines see one plane, so that stride is free to say where a partner is. */
#define VD_PARTNER VDAVINCI_PLANE

/* At any alignment. */
#define READ_AS(type, address)                                        \
	({                                                            \
		type read_value;                                      \
		__builtin_memcpy(&read_value, address, sizeof(type)); \
		read_value;                                           \
	})

#define WRITE_AS(type, address, value)                                   \
	do {                                                             \
		type written_value = (value);                            \
		__builtin_memcpy(address, &written_value, sizeof(type)); \
	} while (0)

/* An operand that has been checked: host memory, with strides in bytes. */
struct vd_view {
	u8 *base;
	s64 stride[VDAVINCI_AXES];
	u32 type;
	u32 size; /* of an element */
};

static __always_inline struct vd_view vd_view_at(const struct vd_view *view, u32 plane, u32 row,
						 u32 column)
{
	struct vd_view part = *view;

	/* As an integer, because an absent view has no base. */
	part.base =
		(u8 *)((unsigned long)part.base + plane * view->stride[VDAVINCI_PLANE] +
		       row * view->stride[VDAVINCI_ROW] + column * view->stride[VDAVINCI_COLUMN]);
	return part;
}

static inline struct vd_view vd_float_view(float *base, u32 pitch)
{
	return (struct vd_view){
		.base = (u8 *)base,
		.stride = { 0, (s64)pitch * (s64)sizeof(float), sizeof(float) },
		.type = VDAVINCI_TYPE_F32,
		.size = sizeof(float),
	};
}

/* A macro, because most files that include this may not touch a float. */
#define vd_float_to_long(value)                                              \
	({                                                                   \
		float real = (value);                                        \
		s64 limit = real > 0 ? LLONG_MAX : real < 0 ? LLONG_MIN : 0; \
		real > -0x1p63F && real < 0x1p63F ? (s64)real : limit;       \
	})

static inline bool vd_type_is_float(u32 type)
{
	return type == VDAVINCI_TYPE_F32 || type == VDAVINCI_TYPE_F16 || type == VDAVINCI_TYPE_BF16;
}

static inline void vd_view_round_to_f16(struct vd_view *view)
{
	if (view->type == VDAVINCI_TYPE_F32)
		view->type = VD_TYPE_F32_VIA_F16;
}

static inline bool vd_view_is_dense(const struct vd_view *view)
{
	return view->stride[VDAVINCI_COLUMN] == view->size;
}

static inline bool vd_view_is_transposed(const struct vd_view *view)
{
	return view->stride[VDAVINCI_ROW] == view->size && !vd_view_is_dense(view) &&
	       view->stride[VDAVINCI_COLUMN];
}

static inline bool vd_view_is_float_rows(const struct vd_view *view)
{
	return view->type == VDAVINCI_TYPE_F32 && vd_view_is_dense(view);
}

#endif
