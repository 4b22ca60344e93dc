// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The library's life in a process. */
#include "broker.h"
#include "config.h"
#include "device.h"
#include "log.h"
#include "wait.h"

static bool in_forked_child;
static uint64_t references; /* from aclInit(); under the lifecycle lock */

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
	in_forked_child = references;
	FOR_EACH_HANDLE(struct device, device, &open_devices) {
		device->connection->backend->disown(device->connection);
		in_forked_child = true;
	}
}

[[gnu::constructor]] static void start(void)
{
	pthread_atfork(before_fork, in_parent, in_child);
	wait_configure();
}

aclError begin_call(const char *call)
{
	current_call = call;
	LOG(ACL_DEBUG, "called");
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

	if (references) {
		references++;
		return FAIL(ACL_ERROR_REPEAT_INITIALIZE, "Call it once, or ignore this result.",
			    "AscendCL is initialised already");
	}
	log_configure();
	wait_configure();
	TRY(check_not_on_device("configPath", configPath));
	TRY(config_check(configPath));
	references = 1;
	finalized = false;
	LOG(ACL_INFO, "AscendCL is initialised");
	return ACL_SUCCESS;
}

static aclError drop_references(uint64_t count)
{
	if (finalized)
		return FAIL(ACL_ERROR_REPEAT_FINALIZE, "Call it once for each aclInit().",
			    "AscendCL is finalised already");
	references -= min(count, references);
	if (references)
		return ACL_SUCCESS;
	finalized = true;
	devices_close();
	broker_stop();
	LOG(ACL_INFO, "AscendCL is finalised");
	return ACL_SUCCESS;
}

aclError aclFinalize(void)
{
	ENTER();
	GUARD(&lifecycle_lock);

	return drop_references(UINT64_MAX);
}

aclError aclFinalizeReference(uint64_t *refCount)
{
	ENTER();
	TRY(check_not_on_device("refCount", refCount));
	GUARD(&lifecycle_lock);

	TRY(drop_references(1));
	if (refCount)
		*refCount = references;
	return ACL_SUCCESS;
}
