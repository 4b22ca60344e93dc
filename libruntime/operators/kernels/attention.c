// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code. */
#include "attention.h"

void aclnn_attention(const struct vd_attention *args)
{
	VD_ALIGNED float local[ATTENTION_FLOATS];

	vd_attention_run(args, local);
}
