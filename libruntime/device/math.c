// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <math.h>

float expf(float x)
{
	vd_map(&(struct vdavinci_vector){
		.shape = { 1, 1, 1 },
		.dst = vd_rows(&x, VDAVINCI_TYPE_F32, 0),
		.src = vd_rows(&x, VDAVINCI_TYPE_F32, 0),
		.chain = { .length = 1, .step = { { .op = VDAVINCI_STEP_EXP } } },
	});
	return x;
}
