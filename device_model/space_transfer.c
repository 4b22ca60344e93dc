// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Blocking copies and fills, on the caller's thread. */
#include "client.h"

/* The caller can be preempted or killed between chunks. */
#define CHUNK ((u64)SZ_8M)

static int pin(struct vd_client *client, u64 address, u64 size, bool write, struct vd_range *range)
{
	u32 fault = vd_space_pin(&client->space, address, size, write, range);

	if (!fault)
		return 0;
	range->binding = NULL;
	return fault == VDAVINCI_FAULT_READ_ONLY ? -EACCES : -ENXIO;
}

static int move_chunk(const struct vdavinci_transfer *request, u32 op, u8 *dst, const u8 *src,
		      u64 offset, u64 size)
{
	unsigned long left = 0;

	switch (op) {
	case VDAVINCI_TRANSFER_TO_DEVICE:
		left = copy_from_user(dst + offset, u64_to_user_ptr(request->src + offset), size);
		break;
	case VDAVINCI_TRANSFER_FROM_DEVICE:
		left = copy_to_user(u64_to_user_ptr(request->dst + offset), src + offset, size);
		break;
	case VDAVINCI_TRANSFER_ON_DEVICE:
		memmove(dst + offset, src + offset, size);
		break;
	default:
		memset(dst + offset, (int)request->src, size);
	}
	return left ? -EFAULT : 0;
}

static int move(const struct vdavinci_transfer *request, u32 op, u8 *dst, const u8 *src)
{
	bool backwards = op == VDAVINCI_TRANSFER_ON_DEVICE &&
			 (unsigned long)dst > (unsigned long)src;
	int err = 0;

	for (u64 done = 0; !err && done < request->size; done += CHUNK) {
		u64 size = min_t(u64, CHUNK, request->size - done);

		if (fatal_signal_pending(current))
			return -EINTR;
		err = move_chunk(request, op, dst, src,
				 backwards ? request->size - done - size : done, size);
		cond_resched();
	}
	return err;
}

int vd_space_transfer(struct vd_client *client, const struct vdavinci_transfer *request)
{
	struct vd_range dst = {}, src = {};
	u32 op = request->op;
	int err = 0;

	if (op < VDAVINCI_TRANSFER_TO_DEVICE || op > VDAVINCI_TRANSFER_FILL || request->pad ||
	    !request->size || (op == VDAVINCI_TRANSFER_FILL && request->src > 0xff))
		return -EINVAL;

	if (op != VDAVINCI_TRANSFER_FROM_DEVICE)
		err = pin(client, request->dst, request->size, true, &dst);
	if (!err && (op == VDAVINCI_TRANSFER_FROM_DEVICE || op == VDAVINCI_TRANSFER_ON_DEVICE))
		err = pin(client, request->src, request->size, false, &src);
	if (!err)
		err = move(request, op, dst.memory, src.memory);

	if (src.binding)
		vd_binding_put(src.binding);
	if (dst.binding)
		vd_binding_put(dst.binding);
	return err;
}
