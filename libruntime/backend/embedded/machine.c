// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The machine as the model sees it: threads, CPU features and free memory. */
#include <stdio.h>

#include "device_model/host.h"
#include "libruntime/common/thread.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

struct vd_thread {
	pthread_t posix;
	void (*run)(void *argument);
	void *argument;
};

/* Reads the numbers after @key at the start of a line. False if there is not even one. */
static bool read_numbers(const char *directory, const char *name, const char *key,
			 u64 values[static 2])
{
	char path[PATH_MAX + 32], line[256], *end;
	bool found = false;
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	file = fopen(path, "re");
	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file)) {
		if (strncmp(line, key, strlen(key)) != 0)
			continue;
		values[0] = strtoull(line + strlen(key), &end, 10);
		found = end != line + strlen(key);
		values[1] = strtoull(end, nullptr, 10);
	}
	fclose(file);
	return found;
}

static u64 read_number(const char *directory, const char *name, const char *key, u64 otherwise)
{
	u64 values[2];

	return read_numbers(directory, name, key, values) ? values[0] : otherwise;
}

/* The least of @limit and what @limit_of gives for this process's cgroup and those above it. */
static u64 within_cgroups(u64 limit, u64 (*limit_of)(const char *group))
{
	char line[PATH_MAX - sizeof(CGROUP_ROOT)], group[PATH_MAX] = CGROUP_ROOT;
	FILE *groups = fopen("/proc/self/cgroup", "re");

	while (groups && fgets(line, sizeof(line), groups)) {
		if (!strncmp(line, "0::", 3))
			snprintf(group, sizeof(group), CGROUP_ROOT "%.*s",
				 (int)strcspn(line + 3, "\n"), line + 3);
	}
	if (groups)
		fclose(groups);

	for (; strlen(group) >= strlen(CGROUP_ROOT); *strrchr(group, '/') = '\0')
		limit = min(limit, limit_of(group));
	return limit;
}

/* Cached files do not count: the kernel drops them before it kills anything. */
static u64 cgroup_room(const char *group)
{
	u64 limit = read_number(group, "memory.max", "", U64_MAX), used;

	if (limit == U64_MAX)
		return limit;
	used = read_number(group, "memory.current", "", 0);
	used -= min(used, read_number(group, "memory.stat", "active_file", 0) +
				  read_number(group, "memory.stat", "inactive_file", 0));
	return limit - min(limit, used);
}

u64 vd_host_memory_available(void)
{
	return within_cgroups(read_number("/proc", "meminfo", "MemAvailable:", U64_MAX >> 10) << 10,
			      cgroup_room);
}

/* A container with a quota sees every CPU, and more workers than that would only be throttled. */
static u64 cgroup_cpus(const char *group)
{
	u64 quota[2];

	return read_numbers(group, "cpu.max", "", quota) && quota[1] ?
		       DIV_ROUND_UP(quota[0], quota[1]) :
		       U64_MAX;
}

u32 vd_host_cpu_count(void)
{
	cpu_set_t cpus;

	return within_cgroups(sched_getaffinity(0, sizeof(cpus), &cpus) ?
				      sysconf(_SC_NPROCESSORS_ONLN) :
				      CPU_COUNT(&cpus),
			      cgroup_cpus);
}

void vd_host_give_way(void)
{
	sched_yield();
}

u32 vd_host_cpu_features(void)
{
	u32 features = 0;

#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
	    __builtin_cpu_supports("f16c"))
		features |= VD_CPU_AVX2;
	if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
	    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
		features |= VD_CPU_AVX512;
	/* Measured on AMD only; elsewhere the FMA path gives the same bits at a known speed. */
	if (__builtin_cpu_supports("avx512bf16") && __builtin_cpu_supports("avx512vnni") &&
	    __builtin_cpu_is("amd"))
		features |= VD_CPU_FAST_BF16;
#endif
	return features;
}

static void *thread_main(void *data)
{
	struct vd_thread *thread = data;

	thread->run(thread->argument);
	return nullptr;
}

struct vd_thread *vd_host_thread_start(void (*run)(void *argument), void *argument, u32 index)
{
	struct vd_thread *thread = malloc(sizeof(*thread));

	if (!thread)
		return nullptr;
	thread->run = run;
	thread->argument = argument;
	if (!thread_start(&thread->posix, "vdavinci", thread_main, thread))
		return thread;
	free(thread);
	return nullptr;
}

void vd_host_thread_join(struct vd_thread *thread)
{
	pthread_join(thread->posix, nullptr);
	free(thread);
}
