/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* This process's file of records. All of it is thread-safe. */
#ifndef RECORDER_H
#define RECORDER_H

#include "format.h"

/* Takes over @folder. The file is made at the first record. */
void recorder_open(char *folder, uint64_t limit_mb);
/* Returns the folder, which the caller frees. */
char *recorder_close(void);

/* Sets the size and the thread. Each pointer may be NULL. */
void recorder_add(struct profile_record record, const struct vdavinci_task_record *task,
		  const char *text, const char *second_text);
void recorder_count_dropped(uint64_t count);

#endif
