/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * An operator X is two calls. aclnnXGetWorkspaceSize() checks the arguments and plans the work.
 * aclnnX() queues it, with that much device memory as workspace, or NULL if the size is 0.
 */
#ifndef ACLNN_ACLNN_BASE_H
#define ACLNN_ACLNN_BASE_H

#include "acl_meta.h"
#include "opdev/op_errno.h"

#define ACLNN_API ACL_FUNC_VISIBILITY

#endif
