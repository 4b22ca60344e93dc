// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "libruntime/aclrt/log.h"

#define MAX_TEXT 255

static pthread_mutex_t recorder_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these */
static char *destination;
static uint64_t size_limit, opened_ns;
static struct file {
	int fd;
	bool is_full; /* or cannot be written */
	struct profile_header *header;
	char *chunk;
	size_t used;
	uint64_t size;
} file;

static thread_local uint32_t thread;

/* The blocks are taken first, so that a full disk is an error and not a SIGBUS. */
static void *grow(size_t size)
{
	void *memory;

	errno = file.size + size > size_limit ?
			EFBIG :
			posix_fallocate(file.fd, (off_t)file.size, (off_t)size);
	if (errno)
		return nullptr;
	memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.fd, (off_t)file.size);
	if (memory == MAP_FAILED)
		return nullptr;
	file.size += size;
	return memory;
}

static bool create_file(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%d-XXXXXX" PROFILE_SUFFIX, destination, getpid());
	file.fd = mkostemps(path, strlen(PROFILE_SUFFIX), O_CLOEXEC);
	file.header = file.fd < 0 ? nullptr : grow(PROFILE_HEADER_SIZE);
	if (!file.header) {
		LOG(ACL_ERROR, "no profile can be written in %s: %s", destination, strerror(errno));
		if (file.fd >= 0)
			close(file.fd);
		return false;
	}
	*file.header = (struct profile_header){ PROFILE_MAGIC, "", getpid(), opened_ns };
	snprintf(file.header->program, sizeof(file.header->program), "%s",
		 program_invocation_short_name);
	return true;
}

/* Only one chunk is mapped at a time, which bounds the memory. */
static char *reserve(size_t size)
{
	if (!file.is_full && (!file.chunk || file.used + size > PROFILE_CHUNK_SIZE)) {
		if (file.chunk)
			munmap(file.chunk, PROFILE_CHUNK_SIZE);
		file.chunk = file.header || create_file() ? grow(PROFILE_CHUNK_SIZE) : nullptr;
		file.used = 0;
		file.is_full = !file.chunk;
	}
	if (file.is_full)
		return nullptr;
	file.used += size;
	return file.chunk + file.used - size;
}

static void close_file(void)
{
	if (file.chunk)
		munmap(file.chunk, PROFILE_CHUNK_SIZE);
	if (file.header) {
		munmap(file.header, PROFILE_HEADER_SIZE);
		close(file.fd);
	}
	file = (struct file){};
}

void recorder_add(struct profile_record record, const struct vdavinci_task_record *task,
		  const char *text, const char *second_text)
{
	size_t length = strnlen(text ?: "", MAX_TEXT),
	       second = strnlen(second_text ?: "", MAX_TEXT);
	size_t fixed = sizeof(record) + (task ? sizeof(*task) : 0);
	size_t size = ALIGN(fixed + length + second + 2, sizeof(uint64_t));
	char *slot;

	record.thread = thread = thread ?: (uint32_t)gettid();
	GUARD(&recorder_lock);
	slot = destination ? reserve(size) : nullptr;
	if (!slot) {
		if (file.header)
			file.header->dropped++;
		return;
	}
	memcpy(slot, &record, sizeof(record));
	if (task)
		memcpy(slot + sizeof(record), task, sizeof(*task));
	/* The file starts out as zeros, which end the texts. */
	memcpy(slot + fixed, text ?: "", length);
	memcpy(slot + fixed + length + 1, second_text ?: "", second);
	__atomic_store_n(&((struct profile_record *)slot)->size, size, __ATOMIC_RELEASE);
}

void recorder_count_dropped(uint64_t count)
{
	GUARD(&recorder_lock);
	if (file.header)
		file.header->dropped += count;
}

void recorder_open(char *folder, uint64_t limit_mb)
{
	struct rlimit allowed = { RLIM_INFINITY };

	/* To pass this limit would raise SIGXFSZ in the program. */
	getrlimit(RLIMIT_FSIZE, &allowed);
	GUARD(&recorder_lock);
	destination = folder;
	size_limit = min(limit_mb << 20, allowed.rlim_cur);
	opened_ns = monotonic_ns();
}

char *recorder_close(void)
{
	char *folder;

	GUARD(&recorder_lock);
	close_file();
	folder = destination;
	destination = nullptr;
	return folder;
}

static void before_fork(void)
{
	pthread_mutex_lock(&recorder_lock);
}

static void in_parent(void)
{
	pthread_mutex_unlock(&recorder_lock);
}

/* A child gets a file of its own. */
static void in_child(void)
{
	close_file();
	thread = 0;
	pthread_mutex_unlock(&recorder_lock);
}

[[gnu::constructor]] static void watch_forks(void)
{
	pthread_atfork(before_fork, in_parent, in_child);
}
