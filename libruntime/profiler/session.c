// SPDX-License-Identifier: GPL-2.0 OR MIT
/* When the profiler is on, and for what: as msprof says, or the program itself. */
#include <acl/acl_prof.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libruntime/aclrt/buffer.h"
#include "profiler.h"
#include "recorder.h"

#define CALL_TYPES (ACL_PROF_ACL_API | ACL_PROF_RUNTIME_API)
#define TASK_TYPES \
	(ACL_PROF_TASK_TIME | ACL_PROF_TASK_TIME_L0 | ACL_PROF_AICORE_METRICS | ACL_PROF_HCCL_TRACE)
#define UNSUPPORTED_TYPES (ACL_PROF_L2CACHE | ACL_PROF_TRAINING_TRACE)
#define KNOWN_TYPES                                                                         \
	(CALL_TYPES | TASK_TYPES | UNSUPPORTED_TYPES | ACL_PROF_AICPU | ACL_PROF_MSPROFTX | \
	 ACL_PROF_TASK_MEMORY)

struct config {
	struct object object;
	uint32_t devices;
	uint32_t topics;
};

atomic_uint profiled_topics, profiled_devices;

static struct handle_table configs = HANDLE_TABLE('P');
static pthread_mutex_t session_lock = PTHREAD_MUTEX_INITIALIZER; /* guards the state */
static enum { OFF, UNDER_MSPROF, INITIALISED } state;

void profile_call(const char *name, uint64_t start_ns)
{
	if (is_profiled(PROFILE_CALLS))
		recorder_add((struct profile_record){ .type = RECORD_CALL,
						      .start_ns = start_ns,
						      monotonic_ns() },
			     nullptr, name, nullptr);
}

void profile_copy(uint64_t bytes, uint64_t start_ns)
{
	/* Other calls copy too, such as a model's load, but a program cannot spare those. */
	if (program_call && !strncmp(program_call, "aclrtMem", strlen("aclrtMem")))
		recorder_add(
			(struct profile_record){
				.type = RECORD_COPY, .start_ns = start_ns, monotonic_ns(), bytes },
			nullptr, program_call, nullptr);
}

void profile_memory(const struct device *device, uint64_t allocated)
{
	if (is_profiled_on(PROFILE_MEMORY, device))
		recorder_add((struct profile_record){ .type = RECORD_MEMORY,
						      .device = device->id,
						      .start_ns = monotonic_ns(),
						      .value = allocated },
			     nullptr, nullptr, nullptr);
}

static void start(uint32_t devices, uint32_t topics)
{
	call_watchers += !profiled_devices;
	profiled_devices |= devices;
	profiled_topics |= topics;
	FOR_EACH_HANDLE(struct device, device, &open_devices) {
		uint64_t allocated, peak;

		buffers_usage(device, &allocated, &peak);
		profile_memory(device, allocated);
	}
}

static void stop(uint32_t devices)
{
	const bool was_profiling = profiled_devices;

	profiled_devices &= ~devices;
	if (was_profiling && !profiled_devices) {
		profiled_topics = 0;
		call_watchers--;
	}
	profile_detach(devices);
}

[[gnu::constructor]] static void follow_msprof(void)
{
	const char *folder = secure_getenv(PROFILE_FOLDER_VARIABLE),
		   *settings = secure_getenv(PROFILE_SETTINGS_VARIABLE);
	uint32_t topics;
	char *rest;

	if (!folder || !settings)
		return;
	topics = strtoul(settings, &rest, 10);
	recorder_open(strdup(folder), strtoul(rest + !!*rest, nullptr, 10));
	state = UNDER_MSPROF;
	start(UINT32_MAX, topics);
}

static aclError check_state(bool initialised)
{
	if (state == UNDER_MSPROF)
		return FAIL(ACL_ERROR_PROF_API_CONFLICT, "Use either msprof or these calls.",
			    "msprof is profiling this program already");
	if (initialised && state == OFF)
		return FAIL(ACL_ERROR_PROF_NOT_RUN, "Call aclprofInit() first.",
			    "the profiler is not initialised");
	if (!initialised && state != OFF)
		return FAIL(ACL_ERROR_REPEAT_INITIALIZE, "Call aclprofFinalize() first.",
			    "the profiler is initialised already");
	return ACL_SUCCESS;
}

aclError aclprofInit(const char *profilerResultPath, size_t length)
{
	char parent[PATH_MAX], *folder;

	ENTER();
	REQUIRE(profilerResultPath);
	length = strnlen(profilerResultPath, length);
	if (!length || length >= sizeof(parent))
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass a folder's path, and its length.",
			    "the path has %zu bytes", length);
	GUARD(&session_lock);
	TRY(check_state(false));

	*(char *)mempcpy(parent, profilerResultPath, length) = '\0';
	folder = profile_folder_create(parent);
	if (!folder)
		return FAIL(ACL_ERROR_INVALID_FILE, "Name a folder that can be written.",
			    "cannot make a folder in %s: %s", parent, strerror(errno));
	recorder_open(folder, PROFILE_DEFAULT_LIMIT_MB);
	state = INITIALISED;
	return ACL_SUCCESS;
}

/* By the toolkit's msprof, so that none of that work is in this library or this process. */
static aclError write_reports(char *folder)
{
	char library[PATH_MAX], program[PATH_MAX + 32] = "msprof";
	posix_spawn_file_actions_t actions;
	int err, status = 0;
	Dl_info self;
	pid_t child;

	if (dladdr((void *)write_reports, &self) && realpath(self.dli_fname, library))
		snprintf(program, sizeof(program), "%.*s/../bin/msprof",
			 (int)(strrchr(library, '/') - library), library);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	err = posix_spawn(&child, program, &actions, nullptr,
			  (char *[]){ program, "--export=on", "--output", folder, nullptr },
			  environ);
	posix_spawn_file_actions_destroy(&actions);
	if (!err)
		TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	if (!err && !status)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_PROFILING_FAILURE, "Run msprof --export=on --output=FOLDER on it.",
		    "the records are in %s, but %s %s", folder, program,
		    err ? "cannot be started" : "has failed");
}

aclError aclprofFinalize(void)
{
	aclError result;
	char *folder;

	ENTER();
	GUARD(&session_lock);
	TRY(check_state(true));

	stop(UINT32_MAX);
	folder = recorder_close();
	state = OFF;
	/* It is empty if the profiler was never started. */
	result = rmdir(folder) ? write_reports(folder) : ACL_SUCCESS;
	free(folder);
	return result;
}

static aclError create_config(const uint32_t *deviceIdList, uint32_t deviceNums,
			      aclprofAicoreMetrics aicoreMetrics, const void *aicoreEvents,
			      uint64_t dataTypeConfig, void **handle)
{
	HELD struct config *config = object_create(sizeof(*config), nullptr);

	REQUIRE(deviceIdList);
	REQUIRE_FLAGS(dataTypeConfig, KNOWN_TYPES);
	if (!deviceNums)
		return FAIL_VALUE(deviceNums);
	if (aicoreEvents || dataTypeConfig & UNSUPPORTED_TYPES ||
	    (aicoreMetrics > ACL_AICORE_MEMORY_BANDWIDTH && aicoreMetrics != ACL_AICORE_NONE))
		return FAIL_UNSUPPORTED(
			"See acl/acl_prof.h for what is recorded.",
			"a metric of caches, buffers or training, or aicoreEvents,");
	if (!config)
		return FAIL_NO_HOST_MEMORY();

	for (uint32_t i = 0; i < deviceNums; i++) {
		REQUIRE_ENUM(deviceIdList[i], VDAVINCI_MAX_DEVICES - 1);
		config->devices |= 1U << deviceIdList[i];
	}
	config->topics = (dataTypeConfig & CALL_TYPES ? PROFILE_CALLS : 0) |
			 (dataTypeConfig & TASK_TYPES ? PROFILE_TASKS | PROFILE_MEMORY : 0) |
			 (dataTypeConfig & ACL_PROF_MSPROFTX ? PROFILE_RANGES : 0) |
			 (dataTypeConfig & ACL_PROF_TASK_MEMORY ? PROFILE_MEMORY : 0);
	return PUBLISH(&configs, config, handle);
}

aclprofConfig *aclprofCreateConfig(uint32_t *deviceIdList, uint32_t deviceNums,
				   aclprofAicoreMetrics aicoreMetrics,
				   aclprofAicoreEvents *aicoreEvents, uint64_t dataTypeConfig)
{
	void *handle = nullptr;

	ENTER_OR_RETURN(nullptr);
	create_config(deviceIdList, deviceNums, aicoreMetrics, aicoreEvents, dataTypeConfig,
		      &handle);
	return handle;
}

aclError aclprofDestroyConfig(const aclprofConfig *profilerConfig)
{
	ENTER();
	return RETIRE(&configs, profilerConfig);
}

aclError aclprofStart(const aclprofConfig *profilerConfig)
{
	ENTER();
	USE_HANDLE(struct config, config, &configs, profilerConfig);
	USE_DEVICE(highest, 31 - __builtin_clz(config->devices));
	GUARD(&session_lock);
	TRY(check_state(true));

	if (profiled_devices & config->devices)
		return FAIL(ACL_ERROR_PROF_ALREADY_RUN, "Call aclprofStop() first.",
			    "one of the config's devices is being profiled already");
	start(config->devices, config->topics);
	return ACL_SUCCESS;
}

aclError aclprofStop(const aclprofConfig *profilerConfig)
{
	ENTER();
	USE_HANDLE(struct config, config, &configs, profilerConfig);
	GUARD(&session_lock);
	TRY(check_state(true));

	if (config->devices & ~profiled_devices)
		return FAIL(ACL_ERROR_PROF_NOT_RUN, "Call aclprofStart() first.",
			    "one of the config's devices is not being profiled");
	stop(config->devices);
	return ACL_SUCCESS;
}
