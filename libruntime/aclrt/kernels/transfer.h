/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The arguments of the kernels behind queued copies and fills. */
#ifndef KERNELS_TRANSFER_H
#define KERNELS_TRANSFER_H

#include <stdint.h>

struct transfer_args {
	uint64_t dst;
	uint64_t src; /* for a fill, the byte */
	uint64_t width;
	uint64_t height;
	uint64_t dst_pitch;
	uint64_t src_pitch;
	uint64_t share; /* of a block: rows if there are several, and else bytes, in a multiple of 8
			 */
};

#endif
