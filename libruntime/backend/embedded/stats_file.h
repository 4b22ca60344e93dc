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
	struct vd_client_stats stats;
	u64 magic;
	char name[16];
};

struct stats_file {
	struct stats_record *record;
	u32 device;
	pid_t owner;
	int fd; /* -1 if the directory is unusable, and the record is private */
	char *path;
	LIST_ENTRY(stats_file) link;
};

bool stats_file_create(struct stats_file *file, u32 device);
void stats_file_destroy(struct stats_file *file);

#endif
