// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "health_file.h"

#include <fcntl.h>
#include <stdio.h>

#include "stats_file.h"

/* Changes with the record's layout. */
#define HEALTH_MAGIC 0x31746c6864766f00ULL

struct health_record {
	struct vd_health health;
	u64 magic;
};

static int open_file(u32 device)
{
	char path[PATH_MAX], name[32];
	int directory = stats_directory_open(path), fd;

	if (directory < 0)
		return -1;
	snprintf(name, sizeof(name), "health%u", device);
	fd = openat(directory, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
	close(directory);
	if (fd < 0 || !posix_fallocate(fd, 0, sizeof(struct health_record)))
		return fd;
	close(fd);
	return -1;
}

struct vd_health *health_file_map(u32 device, bool *shared)
{
	int fd = open_file(device);
	struct health_record *record = mmap(nullptr, sizeof(*record), PROT_READ | PROT_WRITE,
					    fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd,
					    0);

	*shared = fd >= 0;
	if (*shared)
		close(fd);
	if (record == MAP_FAILED)
		return nullptr;
	/* A new file or a corrupt one, which would otherwise read as a device with every fault. */
	if (__atomic_exchange_n(&record->magic, HEALTH_MAGIC, __ATOMIC_RELAXED) != HEALTH_MAGIC &&
	    memchr_inv(&record->health, 0, sizeof(record->health)))
		record->health = (struct vd_health){};
	return &record->health;
}

void health_file_unmap(struct vd_health *health)
{
	munmap(health, sizeof(struct health_record));
}
