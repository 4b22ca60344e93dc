/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* How libvdtf's calls begin and fail. */
#ifndef TRANSFORMER_CALL_H
#define TRANSFORMER_CALL_H

#include <vdtf/vdtf.h>

#include "libruntime/aclnn/meta.h"
#include "libruntime/common/handle.h"

extern thread_local const char *vdtf_call;

#define ENTER()               \
	vdtf_call = __func__; \
	NN_WATCH(__func__)

#define FAIL(code, solution, ...) NN_FAIL(vdtf_call, code, solution, __VA_ARGS__)
#define FAIL_NO_MEMORY() \
	FAIL(ACL_ERROR_BAD_ALLOC, "Free some host memory.", "the host is out of memory")
#define EXPECT(condition, ...) \
	TRY((condition) ? 0 : FAIL(ACL_ERROR_INVALID_PARAM, "Correct that.", __VA_ARGS__))
#define REQUIRE(pointer) EXPECT(pointer, "%s is NULL", #pointer)

/* Declares @name, and holds its lock. */
#define USE(type, name, table, handle)                                 \
	HELD type *name = handle_find(table, handle);                  \
	EXPECT(name, "%s (%p) is not a live handle", #handle, handle); \
	GUARD(&(name)->lock)

#endif
