/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Sliding windows, over an image that is staged so that each tap is one offset. */
#ifndef VD_STENCIL_H
#define VD_STENCIL_H

#include "reduce.h"

static __always_inline void slide(const struct vd_stencil *job, u32 kind)
{
	for (size_t done = 0; done < job->count; done += VD_CHAIN_VECTORS * LANES) {
		vfloat v[VD_CHAIN_VECTORS];

		UNROLL
		for (size_t i = 0; i < VD_CHAIN_VECTORS; i++)
			v[i] = kind == VDAVINCI_REDUCE_SUM ? splat_from(job->bias) : neutral(kind);
		for (u32 tap = 0; tap < job->taps; tap++) {
			const float *from = job->image + job->offsets[tap] + done;
			vfloat weight = splat_from(job->weights + tap);

			UNROLL
			for (size_t i = 0; i < VD_CHAIN_VECTORS; i++) {
				vfloat x = load_floats(from + i * LANES);

				if (kind == VDAVINCI_REDUCE_SUM)
					v[i] = multiply_add(x, weight, v[i]);
				else
					v[i] = combine(v[i], x, kind);
			}
		}
		UNROLL
		for (size_t i = 0; i < VD_CHAIN_VECTORS; i++)
			store_floats(job->results + done + i * LANES, canonical(v[i]));
	}
}

static void stencil(const struct vd_stencil *job)
{
	if (job->reduction == VDAVINCI_REDUCE_SUM)
		slide(job, VDAVINCI_REDUCE_SUM);
	else if (job->reduction == VDAVINCI_REDUCE_MIN)
		slide(job, VDAVINCI_REDUCE_MIN);
	else
		slide(job, VDAVINCI_REDUCE_MAX);
}

#endif
