// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "stats_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "device_model/device.h"

/* Changes with the record's layout. */
#define STATS_MAGIC 0x3174617473647600ULL
/* The device and the pid. */
#define NAME_PREFIX "davinci%u-%d-"

static pthread_mutex_t own_files_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, stats_file) own_files;

static DIR *open_directory(char path[static PATH_MAX])
{
	const char *chosen = secure_getenv("VDAVINCI_STATS_DIR");
	struct stat status;
	DIR *directory;
	int fd;

	if (chosen && *chosen)
		snprintf(path, PATH_MAX, "%s", chosen);
	else
		snprintf(path, PATH_MAX, "/dev/shm/vdavinci-%u", geteuid());
	mkdir(path, 0700);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return nullptr;

	directory = !fstat(fd, &status) && status.st_uid == geteuid() && !(status.st_mode & 077) ?
			    fdopendir(fd) :
			    nullptr;
	if (!directory)
		close(fd);
	return directory;
}

/* Read, not mapped: a mapping of a file that shrinks would raise SIGBUS. */
static void visit_file(int directory, const char *name, vd_client_visitor *visit, void *context)
{
	int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct flock lock = { .l_type = F_RDLCK };
	struct stats_record record;
	bool ours;

	if (fd < 0)
		return;
	ours = pread(fd, &record, sizeof(record), 0) == sizeof(record) &&
	       record.magic == STATS_MAGIC && !fcntl(fd, F_GETLK, &lock);
	close(fd);

	if (ours && lock.l_type == F_UNLCK) {
		unlinkat(directory, name, 0);
	} else if (ours && visit) {
		record.name[sizeof(record.name) - 1] = '\0';
		visit(context, max(lock.l_pid, 0), record.name, &record.stats);
	}
}

/* Visits other processes' files and removes the dead. Closing one of ours would drop its lock. */
static void scan(DIR *directory, u32 device, vd_client_visitor *visit, void *context)
{
	const struct dirent *entry;
	char own[48];
	int own_length = snprintf(own, sizeof(own), NAME_PREFIX, device, getpid());
	size_t device_length = strcspn(own, "-") + 1;
	int fd = dirfd(directory);

	while (fd >= 0 && (entry = readdir(directory))) {
		if (!strncmp(entry->d_name, own, device_length) &&
		    strncmp(entry->d_name, own, own_length) != 0)
			visit_file(fd, entry->d_name, visit, context);
	}
}

static void remove_file(struct stats_file *file)
{
	if (file->path && file->fd >= 0) {
		unlink(file->path);
		close(file->fd);
	}
	free(file->path);
	file->path = nullptr;
	file->fd = -1;
}

/* The magic comes last, so a scan that finds the file not yet locked leaves it alone. */
static void create_file(struct stats_file *file)
{
	char path[PATH_MAX];
	DIR *directory = open_directory(path);

	if (!directory)
		return;
	scan(directory, file->device, nullptr, nullptr);
	closedir(directory);

	if (asprintf(&file->path, "%s/" NAME_PREFIX "XXXXXX", path, file->device, file->owner) < 0)
		file->path = nullptr;
	else
		file->fd = mkostemp(file->path, O_CLOEXEC);
	if (file->fd < 0 || fcntl(file->fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) ||
	    posix_fallocate(file->fd, 0, sizeof(*file->record)))
		remove_file(file);
}

bool stats_file_create(struct stats_file *file, u32 device)
{
	*file = (struct stats_file){ .device = device, .owner = getpid(), .fd = -1 };
	create_file(file);
	file->record = mmap(nullptr, sizeof(*file->record), PROT_READ | PROT_WRITE,
			    file->fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file->fd, 0);
	if (file->record == MAP_FAILED) {
		remove_file(file);
		return false;
	}
	strscpy(file->record->name, program_invocation_short_name, sizeof(file->record->name));
	file->record->magic = STATS_MAGIC;

	pthread_mutex_lock(&own_files_lock);
	LIST_INSERT_HEAD(&own_files, file, link);
	pthread_mutex_unlock(&own_files_lock);
	return true;
}

void stats_file_destroy(struct stats_file *file)
{
	pthread_mutex_lock(&own_files_lock);
	LIST_REMOVE(file, link);
	pthread_mutex_unlock(&own_files_lock);
	remove_file(file);
	munmap(file->record, sizeof(*file->record));
}

void vd_host_for_each_client(struct vd_device *device, vd_client_visitor *visit, void *context)
{
	char path[PATH_MAX];
	DIR *directory = open_directory(path);
	struct stats_file *file;

	pthread_mutex_lock(&own_files_lock);
	LIST_FOREACH(file, &own_files, link) {
		if (file->device == device->index && file->owner == getpid())
			visit(context, file->owner, file->record->name, &file->record->stats);
	}
	pthread_mutex_unlock(&own_files_lock);
	if (directory) {
		scan(directory, device->index, visit, context);
		closedir(directory);
	}
}
