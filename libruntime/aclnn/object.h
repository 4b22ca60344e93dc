/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the handles of tensors, scalars and arrays share. */
#ifndef ACLNN_OBJECT_H
#define ACLNN_OBJECT_H

#include "libruntime/common/handle.h"
#include "meta.h"

/* False if it is not a live one. */
bool tensor_destroy(const aclTensor *tensor);

static inline aclnnStatus fail_handle(const char *call, const char *name, const void *handle,
				      const char *kind)
{
	if (!handle)
		return NN_NULL(call, name);
	return NN_INVALID(call, "Pass one that has been created and not yet destroyed.",
			  "%s is not a live %s", name, kind);
}

/* Takes NULL too. */
static inline void *publish(const char *call, struct handle_table *table, void *object)
{
	if (object && handle_publish(table, object))
		return ((struct object *)object)->handle;
	NN_FAIL(call, ACL_ERROR_BAD_ALLOC, "Destroy those that are not in use.",
		"there is no memory for another");
	return nullptr;
}

#endif
