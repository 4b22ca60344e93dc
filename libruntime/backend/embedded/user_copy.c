// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The shim's copies to and from the caller. A bad pointer gives EFAULT, as it does on the module.
 */
#include "libruntime/common/host_memory.h"
#include "shim.h"

unsigned long copy_from_user(void *to, const void *from, unsigned long size)
{
	return host_memory_copy(to, from, size, DOUBT_FROM) ? 0 : size;
}

unsigned long copy_to_user(void *to, const void *from, unsigned long size)
{
	return host_memory_copy(to, from, size, DOUBT_TO) ? 0 : size;
}

unsigned long clear_user(void *to, unsigned long size)
{
	return host_memory_fill(to, 0, size) ? 0 : size;
}

int copy_struct_from_user(void *to, size_t known_size, const void *from, size_t size)
{
	u8 extra[256];

	for (size_t done = known_size; done < size; done += sizeof(extra)) {
		size_t piece = min(sizeof(extra), size - done);

		if (copy_from_user(extra, (const u8 *)((uintptr_t)from + done), piece))
			return -EFAULT;
		if (memchr_inv(extra, 0, piece))
			return -E2BIG;
	}
	memset(to, 0, known_size);
	return copy_from_user(to, from, min(size, known_size)) ? -EFAULT : 0;
}
