// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The library's life in a process. */
#include "config.h"
#include "device.h"

static bool in_forked_child;
static bool initialized; /* under the lifecycle lock */
static bool finalized;

/* The table's lock is held across the fork, so that the child finds the table whole. */
static void before_fork(void)
{
	pthread_mutex_lock(&open_devices.lock);
}

static void in_parent(void)
{
	pthread_mutex_unlock(&open_devices.lock);
}

static void in_child(void)
{
	pthread_mutex_unlock(&open_devices.lock);
	if (in_forked_child)
		return;
	in_forked_child = initialized;
	FOR_EACH_HANDLE(struct device, device, &open_devices) {
		device->connection->backend->disown(device->connection);
		in_forked_child = true;
	}
}

[[gnu::constructor]] static void watch_forks(void)
{
	pthread_atfork(before_fork, in_parent, in_child);
}

aclError begin_call(const char *call)
{
	current_call = call;
	if (!in_forked_child)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
		    "Fork before the first AscendCL call, or exec in the child.",
		    "this process was forked from one that was using AscendCL");
}

aclError aclInit(const char *configPath)
{
	ENTER();
	GUARD(&lifecycle_lock);

	if (initialized)
		return FAIL(ACL_ERROR_REPEAT_INITIALIZE, "Call it once, or ignore this result.",
			    "AscendCL is initialised already");
	TRY(config_check(configPath));
	initialized = true;
	finalized = false;
	devices_allow();
	return ACL_SUCCESS;
}

aclError aclFinalize(void)
{
	ENTER();
	GUARD(&lifecycle_lock);

	if (finalized)
		return FAIL(ACL_ERROR_REPEAT_FINALIZE, "Call it once for each aclInit().",
			    "AscendCL is finalised already");
	devices_close();
	initialized = false;
	finalized = true;
	return ACL_SUCCESS;
}
