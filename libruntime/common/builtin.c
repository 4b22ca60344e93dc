// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "builtin.h"

aclError builtin_get(struct builtin *builtin, aclrtFuncHandle *function)
{
	aclrtFuncHandle winner = nullptr;
	aclrtBinHandle binary;
	aclError result;

	*function = builtin->function;
	if (*function)
		return ACL_SUCCESS;

	result = aclrtBinaryLoadFromData(builtin->image, builtin->image_size, nullptr, &binary);
	if (result)
		return result;
	result = aclrtBinaryGetFunction(binary, builtin->name, function);
	if (!result && atomic_compare_exchange_strong(&builtin->function, &winner, *function))
		return ACL_SUCCESS;

	/* It failed, or another thread got there first. */
	aclrtBinaryUnLoad(binary);
	*function = winner;
	return result;
}
