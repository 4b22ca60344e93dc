/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * How embedded clients in different processes see each other, without a daemon. Each keeps its
 * counters in a file of a directory that only its user can enter. The file is live while its
 * POSIX lock is held, which ends with the process and does not pass to a child.
 */
#ifndef STATS_FILE_H
#define STATS_FILE_H

#include <sys/queue.h>

#include "device_model/stats.h"

struct stats_record {
	u64 magic;
	char name[16];
	alignas(64) struct vd_client_stats stats;
};

struct stats_file {
	struct stats_record *record;
	u32 device;
	pid_t owner;
	int fd; /* -1 if the record is private */
	char *path;
	LIST_ENTRY(stats_file) link;
};

/* A descriptor of the directory, which is made if need be; or -1 if it is unusable. */
int stats_directory_open(char path[static PATH_MAX]);

/* Unless it is @visible, the record is private. */
bool stats_file_create(struct stats_file *file, u32 device, bool visible);
void stats_file_destroy(struct stats_file *file);

#endif
