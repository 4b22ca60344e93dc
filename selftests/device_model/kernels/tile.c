// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <vdavinci/kernel.h>

#include "tile.h"

void run_tile(const struct tile_args *args)
{
	for (uint32_t i = 0; i < args->count; i++) {
		const void *descriptor = &args->descriptor[i];

		switch (args->instruction) {
		case COPY:
			vd_copy(descriptor);
			break;
		case GATHER:
			vd_gather(descriptor);
			break;
		case SCATTER:
			vd_scatter(descriptor);
			break;
		case MAP:
			vd_map(descriptor);
			break;
		case SORT:
			vd_sort(descriptor);
			break;
		case MATMUL:
			vd_matmul(descriptor);
			break;
		case SCALED_MATVEC:
			vd_scaled_matvec(descriptor);
			break;
		case STENCIL:
			vd_stencil(descriptor);
			break;
		case CONVOLVE:
			vd_convolve(descriptor);
			break;
		case DENSE:
			vd_dense(descriptor);
			break;
		case DEPTHWISE:
			vd_depthwise(descriptor);
			break;
		case WINOGRAD_IN:
			vd_winograd_in(descriptor);
			break;
		case WINOGRAD_OUT:
			vd_winograd_out(descriptor);
			break;
		default:
			vd_matvec(descriptor);
		}
	}
}
