// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "stats_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "device_model/device.h"

/* Changes with the record's layout. */
#define STATS_MAGIC 0x3274617473647600ULL
#define USUAL_WORKERS 16
/* The device. Then come the pid, the owner's descriptor and random letters. */
#define NAME_PREFIX "davinci%u-"

/* Guards the list, and keeps a scan from meeting a file of ours that is not on it. */
static pthread_mutex_t own_files_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, stats_file) own_files;

int stats_directory_open(char path[static PATH_MAX])
{
	const char *chosen = secure_getenv("VDAVINCI_STATS_DIR");
	struct stat status;
	int fd;

	if (chosen && *chosen)
		snprintf(path, PATH_MAX, "%s", chosen);
	else
		snprintf(path, PATH_MAX, "/dev/shm/vdavinci-%u", geteuid());
	mkdir(path, 0700);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 ||
	    (!fstat(fd, &status) && status.st_uid == geteuid() && !(status.st_mode & 077)))
		return fd;
	close(fd);
	return -1;
}

/* Read, not mapped: a mapping of a file that shrinks would raise SIGBUS. */
static bool read_record(int fd, struct stats_record *record)
{
	const size_t usual = offsetof(struct stats_record, stats.worker[USUAL_WORKERS]);

	if (pread(fd, record, usual, 0) != (ssize_t)usual ||
	    (record->stats.workers > USUAL_WORKERS &&
	     pread(fd, record, sizeof(*record), 0) != sizeof(*record)))
		return false;
	record->name[sizeof(record->name) - 1] = '\0';
	return record->magic == STATS_MAGIC;
}

static void visit_foreign(int directory, const char *name, vd_client_visitor *visit, void *context)
{
	int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct flock lock = { .l_type = F_RDLCK };
	struct stats_record record;

	if (fd < 0)
		return;
	if (!fcntl(fd, F_GETLK, &lock) && lock.l_type == F_UNLCK)
		unlinkat(directory, name, 0);
	else if (visit && read_record(fd, &record))
		visit(context, max(lock.l_pid, 0), record.name, &record.stats);
	close(fd);
}

/*
 * This process's descriptor of the file, if it is the owner; else -1. To open and close the file
 * would drop the lock. The pid alone does not tell: other namespaces have the same ones.
 */
static int own_descriptor(int directory, const char *name, pid_t pid)
{
	struct stat named, held;
	char *rest;
	int fd;

	if (strtol(strchrnul(name, '-'), &rest, 10) != -pid || *rest != '-')
		return -1;
	fd = (int)strtol(rest + 1, nullptr, 10);
	if (fstatat(directory, name, &named, AT_SYMLINK_NOFOLLOW) || fstat(fd, &held))
		return -1;
	return named.st_dev == held.st_dev && named.st_ino == held.st_ino ? fd : -1;
}

static bool is_listed(int fd)
{
	const struct stats_file *file;

	LIST_FOREACH(file, &own_files, link) {
		if (file->fd == fd)
			return true;
	}
	return false;
}

/* Visits the files that are not on our list, and removes the dead. Takes over @directory. */
static void scan(int directory, u32 device, vd_client_visitor *visit, void *context)
{
	DIR *entries = fdopendir(directory);
	const struct dirent *entry;
	struct stats_record record;
	const pid_t pid = getpid();
	char prefix[32];
	int length = snprintf(prefix, sizeof(prefix), NAME_PREFIX, device);

	while (entries && (entry = readdir(entries))) {
		int own;

		if (strncmp(entry->d_name, prefix, length) != 0)
			continue;
		/* One of our own that is not listed is another library's: each has this code. */
		own = own_descriptor(directory, entry->d_name, pid);
		if (own < 0)
			visit_foreign(directory, entry->d_name, visit, context);
		else if (visit && !is_listed(own) && read_record(own, &record))
			visit(context, pid, record.name, &record.stats);
	}
	if (entries)
		closedir(entries);
	else
		close(directory);
}

static void remove_file(struct stats_file *file)
{
	if (file->path)
		unlink(file->path);
	if (file->fd >= 0)
		close(file->fd);
	free(file->path);
	file->path = nullptr;
	file->fd = -1;
}

/* It gets the name that scans look for only once it is locked. */
static void create_file(struct stats_file *file)
{
	char folder[PATH_MAX], fresh[PATH_MAX + 16];
	int directory = stats_directory_open(folder);

	if (directory < 0)
		return;
	scan(directory, file->device, nullptr, nullptr);
	snprintf(fresh, sizeof(fresh), "%s/new-XXXXXX", folder);
	file->fd = mkostemp(fresh, O_CLOEXEC);
	if (file->fd < 0)
		return;

	if (asprintf(&file->path, "%s/" NAME_PREFIX "%d-%d%s", folder, file->device, file->owner,
		     file->fd, strrchr(fresh, '-')) < 0)
		file->path = nullptr;
	if (!file->path || fcntl(file->fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) ||
	    posix_fallocate(file->fd, 0, sizeof(*file->record)) || rename(fresh, file->path)) {
		unlink(fresh);
		remove_file(file);
	}
}

bool stats_file_create(struct stats_file *file, u32 device, bool visible)
{
	GUARD(&own_files_lock);

	*file = (struct stats_file){ .device = device, .owner = getpid(), .fd = -1 };
	if (visible)
		create_file(file);
	file->record = mmap(nullptr, sizeof(*file->record), PROT_READ | PROT_WRITE,
			    file->fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file->fd, 0);
	if (file->record == MAP_FAILED) {
		remove_file(file);
		return false;
	}
	strscpy(file->record->name, program_invocation_short_name, sizeof(file->record->name));
	file->record->magic = STATS_MAGIC;
	LIST_INSERT_HEAD(&own_files, file, link);
	return true;
}

void stats_file_destroy(struct stats_file *file)
{
	GUARD(&own_files_lock);

	LIST_REMOVE(file, link);
	remove_file(file);
	munmap(file->record, sizeof(*file->record));
}

void vd_host_for_each_client(struct vd_device *device, vd_client_visitor *visit, void *context)
{
	char path[PATH_MAX];
	int directory = stats_directory_open(path);
	struct stats_file *file;

	GUARD(&own_files_lock);
	LIST_FOREACH(file, &own_files, link) {
		if (file->device == device->index && file->owner == getpid())
			visit(context, file->owner, file->record->name, &file->record->stats);
	}
	if (directory >= 0)
		scan(directory, device->index, visit, context);
}
