// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "builtin.h"

#include "util.h"

aclError builtin_get(struct builtin *builtin, aclrtFuncHandle *function)
{
	struct builtin_file *file = builtin->file;

	*function = builtin->function;
	if (*function)
		return ACL_SUCCESS;

	if (!file->binary) {
		aclrtBinHandle binary, winner = nullptr;

		TRY(aclrtBinaryLoadFromData(file->image, file->size, nullptr, &binary));
		if (!atomic_compare_exchange_strong(&file->binary, &winner, binary))
			aclrtBinaryUnLoad(binary);
	}
	TRY(aclrtBinaryGetFunction(file->binary, builtin->name, function));
	builtin->function = *function;
	return ACL_SUCCESS;
}
