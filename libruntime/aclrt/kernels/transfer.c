// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code. The kernels bear the names of the calls, which a fault's message then gives. */
#include "transfer.h"

#include <string.h>
#include <vdavinci/kernel.h>

static uint64_t share(const struct transfer_args *args, uint64_t *size)
{
	uint64_t start = vd_block_index() * args->block_size;

	*size = vd_min(args->block_size, args->size - start);
	return start;
}

void aclrtMemcpyAsync(const struct transfer_args *args)
{
	uint64_t size, start = share(args, &size);

	memcpy((char *)args->dst + start, (const char *)args->src + start, size);
}

void aclrtMemsetAsync(const struct transfer_args *args)
{
	uint64_t size, start = share(args, &size);

	memset((char *)args->dst + start, (int)args->src, size);
}
