// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The templates that no example uses. */
#include <vdavinci/elementwise.h>
#include <vdavinci/rows.h>

#define F32 VDAVINCI_TYPE_F32

struct args {
	const float *x;
	float *y;
	int64_t rows, columns;
};

/* y = 2x + 1 */
void odd_numbers(const struct args *args)
{
	struct vdavinci_vector map = { .dst = vd_rows(args->y, F32, args->columns),
				       .src = vd_rows(args->x, F32, args->columns) };

	VD_APPEND(&map.chain, VD_BY(MUL, 2), VD_BY(ADD, 1));
	vd_elementwise(&map, args->rows, args->columns, 7, 128);
}

/* y = x - the greatest of its row */
void below_greatest(const struct args *args)
{
	const struct vdavinci_operand x = vd_rows(args->x, F32, args->columns),
				      y = vd_rows(args->y, F32, args->columns);
	const struct vdavinci_operand *const tensors[VD_OPERANDS] = { &x, &y };
	static struct vd_rows program;
	struct vdavinci_vector *find = vd_rows_stage(&program, args->columns),
			       *subtract = vd_rows_stage(&program, args->columns);
	float greatest[8];

	vd_rows_link(&program, &find->src, tensors, 0);
	find->reduction = VDAVINCI_REDUCE_MAX;
	find->reduced = subtract->chain.input[0] = vd_strided(greatest, F32, 0, 1, 0);
	vd_rows_link(&program, &subtract->src, tensors, 0);
	vd_rows_link(&program, &subtract->dst, tensors, 1);
	VD_APPEND(&subtract->chain, VD_WITH(SUB, INPUT0));
	vd_rows_program(&program, tensors, args->rows, 8);
}
