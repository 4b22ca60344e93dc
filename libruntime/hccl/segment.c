// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "segment.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Small enough to stay in the caches, and large enough for gigabytes to fit in a stream's ring. */
#define COLLECTIVE_SLOT ((size_t)2 << 20)
#define PAIR_SLOTS ((size_t)2 << 20)
#define SLOT_ALIGN 4096

static pthread_mutex_t segments_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, segment) segments;

size_t slot_size(uint32_t ranks, uint32_t channel)
{
	return channel == COLLECTIVE ? COLLECTIVE_SLOT : ALIGN_DOWN(PAIR_SLOTS / ranks, SLOT_ALIGN);
}

static size_t slot_offset(uint32_t ranks, uint32_t channel, uint64_t round)
{
	const size_t collective = sizeof(struct slot_header) + slot_size(ranks, COLLECTIVE),
		     pair = sizeof(struct slot_header) + slot_size(ranks, PAIR(0));

	return sizeof(struct segment_head) +
	       (channel == COLLECTIVE ? round % 2 * collective :
					2 * collective + (2 * (channel - 1UL) + round % 2) * pair);
}

static size_t segment_size(uint32_t ranks)
{
	return ALIGN(slot_offset(ranks, PAIR(ranks), 0), getpagesize());
}

struct slot_header *segment_slot(const struct segment *segment, uint32_t channel, uint64_t round)
{
	return (void *)((char *)segment->head + slot_offset(segment->ranks, channel, round));
}

int segment_open(uint32_t ranks, int fd, struct segment **segment)
{
	struct stat status;
	void *memory;

	if (fstat(fd, &status) || (size_t)status.st_size != segment_size(ranks))
		return FAIL(HCCL_E_INTERNAL, "Use one release for all ranks.",
			    "a rank's memory has another size");
	GUARD(&segments_lock);
	LIST_FOREACH(*segment, &segments, link) {
		if ((*segment)->inode == status.st_ino) {
			(*segment)->references++;
			return 0;
		}
	}
	memory = mmap(nullptr, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return FAIL_SYSTEM("map a rank's memory");
	*segment = malloc(sizeof(**segment));
	if (!*segment) {
		munmap(memory, status.st_size);
		return FAIL_NO_MEMORY();
	}
	**segment = (struct segment){ memory, ranks, .references = 1, .inode = status.st_ino };
	LIST_INSERT_HEAD(&segments, *segment, link);
	return 0;
}

int segment_create(uint32_t ranks, struct segment **segment, int *fd)
{
	*fd = memfd_create("vdavinci-hccl", MFD_CLOEXEC);
	if (*fd < 0 || ftruncate(*fd, (off_t)segment_size(ranks)))
		return FAIL_SYSTEM("make a rank's memory");
	return segment_open(ranks, *fd, segment);
}

struct segment *segment_get(struct segment *segment)
{
	GUARD(&segments_lock);
	segment->references++;
	return segment;
}

static bool drop_reference(struct segment *segment)
{
	GUARD(&segments_lock);
	if (--segment->references)
		return false;
	LIST_REMOVE(segment, link);
	return true;
}

void segment_put(struct segment *segment)
{
	if (!segment || !drop_reference(segment))
		return;
	if (segment->is_registered)
		aclrtHostUnregister(segment->head);
	munmap(segment->head, segment_size(segment->ranks));
	free(segment);
}

int segment_register(struct segment *segment)
{
	GUARD(&segments_lock);
	if (!segment->is_registered)
		TRY_ACL(aclrtHostRegisterV2(segment->head, segment_size(segment->ranks),
					    ACL_HOST_REG_MAPPED));
	segment->is_registered = true;
	return 0;
}
