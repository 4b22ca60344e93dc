// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The shim's copies to and from the caller. A bad pointer must give EFAULT, as it does on the
 * module, so memcpy() is only for memory that is known to be there. The kernel copies the rest.
 */
#include <sys/uio.h>

#include "shim.h"

static thread_local struct {
	uintptr_t bottom;
	uintptr_t top;
} stack;

static void find_stack(void)
{
	pthread_attr_t attributes;
	size_t size;
	void *bottom;

	stack.bottom = UINTPTR_MAX;
	if (pthread_getattr_np(pthread_self(), &attributes))
		return;
	if (!pthread_attr_getstack(&attributes, &bottom, &size)) {
		stack.bottom = (uintptr_t)bottom;
		stack.top = stack.bottom + size;
	}
	pthread_attr_destroy(&attributes);
}

static bool in_live_stack(const void *memory, size_t size)
{
	uintptr_t frame = (uintptr_t)__builtin_frame_address(0), start = (uintptr_t)memory;

	if (!stack.bottom)
		find_stack();
	return frame >= stack.bottom && start >= frame && start <= stack.top &&
	       size <= stack.top - start;
}

/* This is several times faster than having the kernel copy. */
static bool can_be_faulted_in(const void *memory, size_t size, bool write)
{
	uintptr_t start = ALIGN_DOWN((uintptr_t)memory, (uintptr_t)getpagesize());

	return !madvise((void *)start, (uintptr_t)memory - start + size,
			write ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
}

static unsigned long copy(void *to, const void *from, size_t size, const void *callers)
{
	struct iovec target = { to, size }, source = { (void *)from, size };
	ssize_t done;

	if (!size)
		return 0;
	if (!callers)
		return size;
	if (!in_live_stack(callers, size) && !can_be_faulted_in(callers, size, callers == to)) {
		/* The local side is the one that the kernel accesses as copy_*_user() does. */
		done = callers == to ? process_vm_readv(getpid(), &target, 1, &source, 1, 0) :
				       process_vm_writev(getpid(), &source, 1, &target, 1, 0);
		if (done >= 0)
			return size - done;
		if (errno == EFAULT)
			return size;
		/* A sandbox forbids the call, so the pointer has to be trusted. */
	}
	memcpy(to, from, size);
	return 0;
}

unsigned long copy_from_user(void *to, const void *from, unsigned long size)
{
	return copy(to, from, size, from);
}

unsigned long copy_to_user(void *to, const void *from, unsigned long size)
{
	return copy(to, from, size, to);
}

static const u8 zeros[256];

unsigned long clear_user(void *to, unsigned long size)
{
	for (size_t done = 0; done < size; done += sizeof(zeros)) {
		if (copy_to_user((u8 *)to + done, zeros, min(sizeof(zeros), size - done)))
			return size - done;
	}
	return 0;
}

int copy_struct_from_user(void *to, size_t known_size, const void *from, size_t size)
{
	for (size_t done = known_size; done < size; done += sizeof(zeros)) {
		size_t piece = min(sizeof(zeros), size - done);
		u8 extra[sizeof(zeros)];

		if (copy_from_user(extra, (const u8 *)((uintptr_t)from + done), piece))
			return -EFAULT;
		if (memcmp(extra, zeros, piece) != 0)
			return -E2BIG;
	}
	memset(to, 0, known_size);
	return copy_from_user(to, from, min(size, known_size)) ? -EFAULT : 0;
}
