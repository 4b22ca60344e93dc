/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef LAUNCH_H
#define LAUNCH_H

#include "stream.h"

struct launch {
	aclrtFuncHandle function;
	uint32_t blocks;
	const void *args;
	size_t args_size;
	bool args_on_device;
	const aclrtLaunchKernelCfg *config; /* may be NULL */
	const char *operator; /* likewise */
};

/* The first 64 bytes of the task, without queueing it. */
aclError launch_describe(const struct device *device, const struct launch *request,
			 struct vdavinci_launch *task);
aclError launch(struct stream *stream, const struct launch *request);

#endif
