// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code: layers whose channels come last. */
#include "layer.h"

void aclnn_dense(struct layer_args *args)
{
	run_layer(args, true);
}

void aclnn_depthwise(struct layer_args *args)
{
	run_layer(args, false);
}
