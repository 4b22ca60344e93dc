// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "host_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "descriptor.h"
#include "util.h"

struct span {
	uintptr_t start;
	uintptr_t end;
};

static thread_local struct span stack;
/* For reading and for writing. The rows of a copy mostly share pages. */
static thread_local struct span probed[2];

static bool contains(struct span span, uintptr_t start, size_t size)
{
	return start >= span.start && start <= span.end && size <= span.end - start;
}

static void find_stack(void)
{
	pthread_attr_t attributes;
	size_t size;
	void *bottom;

	stack.start = UINTPTR_MAX;
	if (pthread_getattr_np(pthread_self(), &attributes))
		return;
	if (!pthread_attr_getstack(&attributes, &bottom, &size))
		stack = (struct span){ (uintptr_t)bottom, (uintptr_t)bottom + size };
	pthread_attr_destroy(&attributes);
}

static bool in_live_stack(uintptr_t start, size_t size)
{
	uintptr_t frame = (uintptr_t)__builtin_frame_address(0);

	if (!stack.start)
		find_stack();
	return frame >= stack.start && contains((struct span){ frame, stack.end }, start, size);
}

/* Field 47 of stat, where the second is a name in brackets that may hold anything. */
static uintptr_t find_heap(void)
{
	DESCRIPTOR fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
	char text[1024] = "";
	const char *field = read(fd, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : nullptr;

	for (int number = 2; field && number < 47; number++)
		field = strchr(field + 1, ' ');
	return (field ? strtoul(field, nullptr, 10) : 0) ?: UINTPTR_MAX;
}

/* Where malloc() has small blocks, whose copy takes less time than a system call. */
static bool in_heap(uintptr_t start, size_t size)
{
	static atomic_uintptr_t bottom;

	if (!bottom)
		bottom = find_heap();
	return contains((struct span){ bottom, (uintptr_t)sbrk(0) }, start, size);
}

bool host_memory_probe(const void *memory, size_t size, bool write)
{
	uintptr_t start = (uintptr_t)memory, page = getpagesize();
	struct span pages = { ALIGN_DOWN(start, page), ALIGN(start + size, page) };

	errno = ENOMEM;
	if (!contains(pages, start, size) ||
	    madvise((void *)pages.start, pages.end - pages.start,
		    write ? MADV_POPULATE_WRITE : MADV_POPULATE_READ))
		return false;
	probed[write] = pages;
	return true;
}

static bool is_usable(const void *memory, size_t size, bool write)
{
	uintptr_t start = (uintptr_t)memory;

	return in_live_stack(start, size) || contains(probed[write], start, size) ||
	       in_heap(start, size) || host_memory_probe(memory, size, write);
}

void host_memory_forget(void)
{
	probed[0] = probed[1] = (struct span){};
}

bool host_memory_copy(void *to, const void *from, size_t size, unsigned int doubts)
{
	struct iovec target = { to, size }, source = { (void *)from, size };
	ssize_t done;

	if (!size)
		return true;
	if (!to || !from)
		return false;
	if ((doubts & DOUBT_TO && !is_usable(to, size, true)) ||
	    (doubts & DOUBT_FROM && !is_usable(from, size, false))) {
		/*
		 * A probe is several times faster than the kernel's copy, but refuses some good
		 * memory.
		 */
		if (errno != EINVAL)
			return false;
		/* The local side is the one that the kernel accesses as copy_*_user() does. */
		done = doubts & DOUBT_TO ? process_vm_readv(getpid(), &target, 1, &source, 1, 0) :
					   process_vm_writev(getpid(), &source, 1, &target, 1, 0);
		if (done >= 0 || errno == EFAULT)
			return (size_t)done == size;
		/* A sandbox forbids the call, so the pointers have to be trusted. */
	}
	memmove(to, from, size);
	return true;
}

bool host_memory_fill(void *to, int value, size_t size)
{
	char pattern[4096];

	if (!size)
		return true;
	if (is_usable(to, size, true))
		return memset(to, value, size);
	if (errno != EINVAL)
		return false;
	memset(pattern, value, min(size, sizeof(pattern)));
	for (size_t done = 0; done < size; done += sizeof(pattern)) {
		if (!host_memory_copy((void *)((uintptr_t)to + done), pattern,
				      min(sizeof(pattern), size - done), DOUBT_TO))
			return false;
	}
	return true;
}

void host_memory_read_text(char *text, size_t size, uintptr_t address)
{
	size_t length = 0;

	host_memory_forget();
	while (length + 1 < size &&
	       host_memory_copy(text + length, (void *)(address + length), 1, DOUBT_FROM) &&
	       text[length])
		length++;
	text[length] = '\0';
}
