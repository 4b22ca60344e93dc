// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code: one instruction, over tensors of any rank. */
#include "elementwise.h"

#include <string.h>

#include "stencil.h"

void aclnn_elementwise_tile(const struct vdavinci_vector *vector)
{
	vd_map(vector);
}

void aclnn_elementwise(struct elementwise_args *args)
{
	vd_elementwise_run(&args->vector, &args->tiling);
}

[[gnu::noinline]] static void run_rows(struct rows_args *args)
{
	vd_rows_run(&args->program, &args->tiling);
}

/*
 * The host has pointed the stages at the memory just below the arguments, so the stack skips that.
 */
[[gnu::naked]] void aclnn_rows(struct rows_args *)
{
	__asm__("li t0, %0\n sub sp, sp, t0\n tail %1" : : "i"(ROW_LOCAL_SIZE), "i"(run_rows));
}

void aclnn_indexed(struct indexed_args *args)
{
	struct vdavinci_indexed *move = &args->move;
	uint64_t *const addresses[] = { &(args->scatter ? &move->src : &move->dst)->address,
					&(args->scatter ? &move->dst : &move->src)->address,
					&move->index.address };

	VD_FOR_EACH_MOVED_TILE(&args->tiling, addresses, move->shape) {
		if (args->scatter)
			vd_scatter(move);
		else
			vd_gather(move);
	}
}

void aclnn_sort(struct sort_args *args)
{
	uint64_t *const addresses[] = { &args->sort.dst.address, &args->sort.src.address };

	VD_FOR_EACH_MOVED_TILE(&args->tiling, addresses, args->sort.shape)
		vd_sort(&args->sort);
}

void aclnn_stencil(struct stencil_args *args)
{
	run_windows(args, false);
}

void aclnn_integers(const struct integers_args *args)
{
	memcpy((void *)args->dst.address, args->values, args->count * sizeof(*args->values));
}

/* Each piece is an earlier one, plus its distance from that. */
void aclnn_iota(const struct integers_args *args)
{
	int64_t *numbers = (int64_t *)args->dst.address, done = 1;
	struct vdavinci_vector add = {
		.shape = { 1, 1 },
		.dst = args->dst,
		.src = args->dst,
		.chain = { 1,
			   VDAVINCI_LANES_I64,
			   { { VDAVINCI_STEP_ADD, VDAVINCI_ARG_INPUT0 } },
			   { vd_strided(&done, VDAVINCI_TYPE_I64, 0, 0, 0) } },
	};

	for (*numbers = 0; (uint64_t)done < args->count; done += add.shape[VDAVINCI_COLUMN]) {
		add.shape[VDAVINCI_COLUMN] =
			vd_min(vd_min(done, args->count - done), VDAVINCI_MAX_TILE_ELEMENTS);
		add.dst.address = (uintptr_t)(numbers + done);
		vd_map(&add);
	}
}
