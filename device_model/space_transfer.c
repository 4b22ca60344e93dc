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

/* @dst and @src are in the kernel's memory or the caller's, as the operation has it. */
static int move_chunk(u32 op, u64 dst, u64 src, u64 offset, u64 size)
{
	unsigned long left = 0;

	switch (op) {
	case VDAVINCI_TRANSFER_TO_DEVICE:
		left = copy_from_user((u8 *)dst + offset, u64_to_user_ptr(src + offset), size);
		break;
	case VDAVINCI_TRANSFER_FROM_DEVICE:
		left = copy_to_user(u64_to_user_ptr(dst + offset), (u8 *)src + offset, size);
		break;
	case VDAVINCI_TRANSFER_ON_DEVICE:
		memmove((u8 *)dst + offset, (u8 *)src + offset, size);
		break;
	default:
		memset((u8 *)dst + offset, (int)src, size);
	}
	return left ? -EFAULT : 0;
}

static int move_row(u32 op, u64 dst, u64 src, u64 total)
{
	bool backwards = op == VDAVINCI_TRANSFER_ON_DEVICE && dst > src;
	int err = 0;

	for (u64 done = 0; !err && done < total; done += CHUNK) {
		u64 size = min_t(u64, CHUNK, total - done);

		if (fatal_signal_pending(current))
			return -EINTR;
		err = move_chunk(op, dst, src, backwards ? total - done - size : done, size);
		cond_resched();
	}
	return err;
}

/* Bytes from the first row's start to the last one's end; 0 if the rows are invalid. */
static u64 span_of(const struct vdavinci_transfer *request, u64 pitch)
{
	u64 span;

	if (request->rows <= 1)
		return request->size;
	if (pitch < request->size || check_mul_overflow(request->rows - 1, pitch, &span) ||
	    check_add_overflow(span, request->size, &span))
		return 0;
	return span;
}

int vd_space_transfer(struct vd_client *client, const struct vdavinci_transfer *request)
{
	u32 op = request->op;
	bool fill = op == VDAVINCI_TRANSFER_FILL;
	u64 dst_span = span_of(request, request->dst_pitch);
	u64 src_span = span_of(request, request->src_pitch);
	struct vd_range dst = {}, src = {};
	int err = 0;

	if (op < VDAVINCI_TRANSFER_TO_DEVICE || op > VDAVINCI_TRANSFER_FILL || request->pad ||
	    !request->size || !dst_span ||
	    (fill ? request->src > 0xff || request->src_pitch : !src_span))
		return -EINVAL;
	if (vd_health_failing(client->health) & VD_INJECTED(ECC_UNCORRECTED))
		return -EHWPOISON;

	if (op != VDAVINCI_TRANSFER_FROM_DEVICE)
		err = pin(client, request->dst, dst_span, true, &dst);
	if (!err && (op == VDAVINCI_TRANSFER_FROM_DEVICE || op == VDAVINCI_TRANSFER_ON_DEVICE))
		err = pin(client, request->src, src_span, false, &src);
	for (u64 row = 0; !err && row < (request->rows ?: 1); row++)
		err = move_row(
			op,
			(dst.binding ? (u64)dst.memory : request->dst) + row * request->dst_pitch,
			(src.binding ? (u64)src.memory : request->src) + row * request->src_pitch,
			request->size);

	if (!err)
		vd_stats_add_transfer(client, request->size * (request->rows ?: 1) *
						      (!!src.binding + !!dst.binding));

	if (src.binding)
		vd_binding_put(src.binding);
	if (dst.binding)
		vd_binding_put(dst.binding);
	return err;
}
