/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Extensions: vdavinci has these, and a card's toolkit does not. */
#ifndef ACL_ACL_EXT_H
#define ACL_ACL_EXT_H

#include "acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The library owns it, and adds fields only at its end. */
typedef struct aclextDeviceInfo {
	const char *soc; /* as from aclrtGetSocName() */
	const char *backend; /* "kernel" or "embedded" */
	const char *simd; /* what the tile units run on, such as "avx2" */
	uint32_t workers; /* how many blocks run at once */
	uint32_t localMemorySize; /* bytes, for a block's stack and static variables */
} aclextDeviceInfo;

/* Describes the current device. The result lasts until aclFinalize(). NULL without a device. */
ACL_FUNC_VISIBILITY const aclextDeviceInfo *aclextGetDeviceInfo(void);

typedef struct aclextCounters {
	uint64_t busyNs; /* run time, summed over the workers */
	uint64_t instructions;
	uint64_t macs; /* multiply-adds of the cube unit */
	uint64_t bytesRead; /* from device memory */
	uint64_t bytesWritten;
} aclextCounters;

/* The work that this process has done on the current device. */
ACL_FUNC_VISIBILITY aclError aclextGetCounters(aclextCounters *counters);

/* For libraries of operators: adds a message to aclGetRecentErrMsg()'s, and returns @code. */
ACL_FUNC_VISIBILITY aclError aclextReportError(aclError code, const char *call, const char *file,
					       uint32_t line, const char *solution,
					       const char *format, ...)
	__attribute__((format(printf, 6, 7)));

#ifdef __cplusplus
}
#endif

#endif
