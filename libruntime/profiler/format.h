/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The file that each profiled process writes, and that msprof of the same release reads: a header,
 * and then chunks of records. It is mapped, and a record's size is stored last. So it is whole
 * whenever the process dies, and a size of zero ends a chunk.
 */
#ifndef PROFILE_FORMAT_H
#define PROFILE_FORMAT_H

#include <stdint.h>

#include "uapi/vdavinci_trace.h"

#define PROFILE_MAGIC "vdavinci-prof-1"
#define PROFILE_SUFFIX ".records"
#define PROFILE_HEADER_SIZE (64 << 10)
#define PROFILE_CHUNK_SIZE (256 << 10)
#define PROFILE_DEFAULT_LIMIT_MB 1024

/* How msprof tells the library the folder, and "TOPICS,LIMIT-IN-MB". */
#define PROFILE_FOLDER_VARIABLE "VDAVINCI_PROFILE"
#define PROFILE_SETTINGS_VARIABLE "VDAVINCI_PROFILE_SETTINGS"

enum profile_topic {
	PROFILE_CALLS = 1 << 0,
	PROFILE_TASKS = 1 << 1,
	PROFILE_RANGES = 1 << 2,
	PROFILE_MEMORY = 1 << 3,
	PROFILE_EVERYTHING = (1 << 4) - 1,
};

struct profile_header {
	char magic[16];
	char program[32];
	uint64_t pid;
	uint64_t start_ns;
	uint64_t dropped;
};

enum profile_record_type {
	RECORD_CALL,
	RECORD_NESTED_RANGE,
	RECORD_FREE_RANGE, /* the value is its id */
	RECORD_MARK,
	RECORD_SUBMIT, /* the value is the task's position */
	RECORD_TASK, /* has a struct vdavinci_task_record; the second text is its kernel's name */
	RECORD_COPY, /* a blocking one; the value is bytes */
	RECORD_MEMORY, /* the value is the bytes allocated */
	RECORD_DEVICE, /* the value is its workers; the texts are its chip and its SIMD level */
	RECORD_TYPES
};

/* Followed by a task if it has one, and by two texts. The size is a multiple of 8. */
struct profile_record {
	uint16_t size;
	uint16_t type;
	uint32_t thread;
	uint32_t device;
	uint32_t stream;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t value;
};

/* Makes a new folder for a run, and the parents that it needs. NULL and errno after a failure. */
char *profile_folder_create(const char *parent);

#endif
