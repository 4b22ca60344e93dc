// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "device.h"

#include <stdlib.h>

#include "report.h"
#include "uapi/vdavinci_ring.h"

#define CHUNK_SIZE ((size_t)4 << 20)
#define MEMORY_ALIGN 64

const char *device_message(void)
{
	const char *message = aclGetRecentErrMsg() ?: "", *stamp = strstr(message, "] ");

	message = stamp ? strchrnul(stamp + 2, ' ') : message;
	message += strspn(message, " ");
	return text_of("%.*s", (int)strcspn(message, "\n"), message);
}

static void check(aclError result)
{
	if (result)
		fail(INTERNAL_ERROR, "Free some memory, or convert a smaller model.",
		     "the device for constants failed: %s", device_message());
}

/* The result must not depend on what the environment says about devices. */
const char *device_open(const char *soc)
{
	static const char *const ignored[] = { "VDAVINCI_DEVICES", "VDAVINCI_MEMORY_MB",
					       "ASCEND_RT_VISIBLE_DEVICES", "VDAVINCI_SANITIZE",
					       "VDAVINCI_PROFILE" };

	for (size_t i = 0; i < countof(ignored); i++)
		unsetenv(ignored[i]);
	setenv("VDAVINCI_BACKEND", "embedded", true);
	setenv("VDAVINCI_SOC", soc, true);
	check(aclInit(nullptr));
	if (aclrtSetDevice(0))
		fail(BAD_OPTION, "Check --soc_version. npu-smi info shows the chip of a device.",
		     "%s", device_message());
	return aclrtGetSocName();
}

uint32_t device_workers(void)
{
	return aclextGetDeviceInfo()->workers;
}

void *device_memory(size_t size)
{
	static void *chunk;
	static size_t left;
	void *own;

	size = ALIGN(max(size, 1UL), MEMORY_ALIGN);
	if (size > CHUNK_SIZE / 8) {
		check(aclextMallocUnified(&own, size));
		return own;
	}
	if (size > left) {
		check(aclextMallocUnified(&chunk, CHUNK_SIZE));
		left = CHUNK_SIZE;
	}
	left -= size;
	return (char *)chunk + left;
}

bool device_run(const struct plan *plan)
{
	static void *workspace;
	static size_t workspace_size;
	char args[VDAVINCI_MAX_ARGS_SIZE];

	if (plan->workspace_peak > workspace_size) {
		check(workspace ? aclrtFree(workspace) : ACL_SUCCESS);
		workspace_size = plan->workspace_peak;
		check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
	}
	for (size_t i = 0, cursor = 0; i < plan->count; i++) {
		aclextLaunch launch = plan_record(plan, &cursor).launch;

		memcpy(args, launch.args, launch.argsSize);
		for (size_t j = 0; j < launch.fieldCount; j++) {
			if (!launch.fields[j].tensor)
				add_to_address(args + launch.fields[j].offset,
					       (uintptr_t)workspace);
		}
		check(aclextLaunchOperator("atc", launch.function, launch.blockDim, args,
					   launch.argsSize, nullptr));
	}
	return !aclrtSynchronizeStream(nullptr);
}
