// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code: a batched matrix product. k is never split between blocks, so the bits are fixed. */
#include "matmul.h"

VD_INTRINSIC uint64_t offset(const struct vdavinci_operand *operand, int axis, uint64_t index)
{
	return index * operand->stride[axis] * vdavinci_type_size(operand->type);
}

VD_INTRINSIC struct vdavinci_operand from_row(struct vdavinci_operand operand, uint64_t row)
{
	operand.address += offset(&operand, VDAVINCI_ROW, row);
	return operand;
}

/* One step of k, down all rows of the tile. B is packed for the first instruction only. */
static void multiply_rows(struct matmul_args *args, uint32_t m, struct vdavinci_operand init,
			  struct vdavinci_operand out)
{
	struct vdavinci_cube *cube = &args->cube;
	uint64_t a = cube->a.address;

	cube->flags &= ~VDAVINCI_CUBE_SAME_B;
	for (uint32_t row = 0; row < m; row += args->m_step) {
		cube->m = vd_min(args->m_step, m - row);
		cube->a.address = a + offset(&cube->a, VDAVINCI_ROW, row);
		cube->init = from_row(init, row);
		cube->out = from_row(out, row);
		if (args->matvec)
			vd_matvec(cube);
		else
			vd_matmul(cube);
		cube->flags |= VDAVINCI_CUBE_SAME_B;
	}
}

void aclnn_matmul(struct matmul_args *args)
{
	VD_ALIGNED float local[MATMUL_LOCAL_SUMS];
	struct vdavinci_cube *cube = &args->cube;
	struct vdavinci_operand out = cube->out;
	const uint64_t first[OPERANDS] = { out.address, cube->a.address, cube->b.address };
	uint32_t shape[VDAVINCI_AXES] = { cube->planes, cube->m, cube->n };

	FOR_EACH_TILE(index, &args->tiling) {
		uint64_t address[OPERANDS] = { first[0], first[1], first[2] }, done = 0;
		struct vdavinci_operand init = {}, sums;

		tiling_locate(&args->tiling, index, address, shape);
		cube->planes = shape[VDAVINCI_PLANE];
		cube->n = shape[VDAVINCI_COLUMN];
		out.address = address[0];
		sums = args->local_sums ? vd_rows(local, VDAVINCI_TYPE_F32, (cube->n + 15) & ~15U) :
					  out;

		do {
			cube->k = vd_min(args->k_step, args->k - done);
			cube->a.address = address[1] + offset(&cube->a, VDAVINCI_COLUMN, done);
			cube->b.address = address[2] + offset(&cube->b, VDAVINCI_ROW, done);
			done += cube->k;
			multiply_rows(args, shape[VDAVINCI_ROW], init,
				      done == args->k ? out : sums);
			init = sums;
		} while (done < args->k);
	}
}
