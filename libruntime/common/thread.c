// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "thread.h"

#include <signal.h>

int thread_start(pthread_t *thread, const char *name, void *(*run)(void *argument), void *argument)
{
	pthread_attr_t attributes;
	sigset_t all;
	int err;

	sigfillset(&all);
	/* These come from the thread itself, and would end the process if they were blocked. */
	sigdelset(&all, SIGSEGV);
	sigdelset(&all, SIGTRAP);
	pthread_attr_init(&attributes);
	err = pthread_attr_setsigmask_np(&attributes, &all) ?:
		      pthread_create(thread, &attributes, run, argument);
	pthread_attr_destroy(&attributes);
	if (!err)
		pthread_setname_np(*thread, name);
	return err;
}
