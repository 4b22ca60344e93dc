/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* AscendCL. Include this one header. */
#ifndef ACL_ACL_H
#define ACL_ACL_H

#include "acl_base.h"
#include "acl_mdl.h"
#include "acl_rt.h"

/*
 * ggml's graph code counts on getting this through other headers, and GCC 16's no longer bring it.
 */
#ifdef __cplusplus
extern "C++" {
#include <algorithm>
}
#endif

#endif
