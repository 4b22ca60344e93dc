/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* AscendCL. Include this one header. */
#ifndef ACL_ACL_H
#define ACL_ACL_H

#include "acl_base.h"
#include "acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* @configPath names a JSON file, or is NULL or empty. */
ACL_FUNC_VISIBILITY aclError aclInit(const char *configPath);
/* Abandons queued work, and frees what the devices still hold. */
ACL_FUNC_VISIBILITY aclError aclFinalize(void);

/*
 * Takes the calling thread's error messages, newest first; NULL if it has none. The text lasts
 * until the thread's next call of this function.
 */
ACL_FUNC_VISIBILITY const char *aclGetRecentErrMsg(void);

#ifdef __cplusplus
}
#endif

#endif
