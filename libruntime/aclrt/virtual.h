/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Physical blocks, which programs map into addresses that they have reserved. */
#ifndef VIRTUAL_H
#define VIRTUAL_H

#include "buffer.h"

struct block {
	struct object object;
	struct buffer *buffer;
};

extern struct handle_table blocks;

/* Takes a reference of its own. */
aclError block_create(struct buffer *buffer, aclrtDrvMemHandle *handle);
/* Fails unless the device has a context, without which it holds no memory. */
aclError block_check_device(const struct device *device);
void blocks_release(struct device *device);

#endif
