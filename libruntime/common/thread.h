/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef THREAD_H
#define THREAD_H

#include <pthread.h>

/* A thread that takes none of the program's signals. Returns 0 or an errno. */
int thread_start(pthread_t *thread, const char *name, void *(*run)(void *argument), void *argument);

#endif
