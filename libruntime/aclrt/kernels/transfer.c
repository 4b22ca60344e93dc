// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code. The kernels bear the names of the calls, which a fault's message then gives. */
#include "transfer.h"

#include <string.h>
#include <vdavinci/kernel.h>

static uint64_t share(const struct transfer_args *args, uint64_t total, uint64_t *size)
{
	uint64_t start = vd_block_index() * args->share;

	*size = vd_min(args->share, total - start);
	return start;
}

void aclrtMemcpyAsync(const struct transfer_args *args)
{
	uint64_t size, start = share(args, args->width, &size);

	memcpy((char *)args->dst + start, (const char *)args->src + start, size);
}

void aclrtMemsetAsync(const struct transfer_args *args)
{
	uint64_t size, start = share(args, args->width, &size);

	memset((char *)args->dst + start, (int)args->src, size);
}

void aclrtMemcpy2dAsync(const struct transfer_args *args)
{
	uint64_t rows, row = share(args, args->height, &rows), end = row + rows;
	uint64_t at_once = VDAVINCI_MAX_TILE_ELEMENTS / args->width;

	for (; row < end; row += rows) {
		char *dst = (char *)args->dst + row * args->dst_pitch;
		const char *src = (const char *)args->src + row * args->src_pitch;

		rows = vd_min(at_once ?: 1, end - row);
		if (rows == 1)
			memcpy(dst, src, args->width);
		else
			vd_copy(&(struct vdavinci_copy){
				.shape = { 1, rows, args->width },
				.dst = vd_rows(dst, VDAVINCI_TYPE_U8, args->dst_pitch),
				.src = vd_rows(src, VDAVINCI_TYPE_U8, args->src_pitch) });
	}
}
