// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The module, through /dev/davinciN and libdrm. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <xf86drm.h>

#include "backend.h"
#include "libruntime/common/util.h"

struct kernel_connection {
	struct connection base;
	int fd;
};

/* The nodes that this process sees, in order. */
static char node_paths[VDAVINCI_MAX_DEVICES][32];

static int fd_of(struct connection *connection)
{
	return container_of(connection, struct kernel_connection, base)->fd;
}

/* A real card's node has the same name, and must not be opened; its major tells it apart. */
static unsigned long find_major(void)
{
	FILE *devices = fopen("/proc/devices", "re");
	unsigned long major = 0;
	char line[128], *name;

	if (!devices)
		return 0;
	while (!major && fgets(line, sizeof(line), devices)) {
		major = strtoul(line, &name, 10);
		if (strcmp(name, " " VDAVINCI_DRIVER_NAME "\n") != 0)
			major = 0;
	}
	fclose(devices);
	return major;
}

static int by_number(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

static int kernel_probe(uint32_t *count, struct backend_problem *problem)
{
	unsigned long major = find_major();
	glob_t found;

	*count = 0;
	if (major && !glob("/dev/davinci[0-9]*", GLOB_NOSORT, nullptr, &found)) {
		qsort((void *)found.gl_pathv, found.gl_pathc, sizeof(*found.gl_pathv), by_number);
		for (size_t i = 0; i < found.gl_pathc && *count < VDAVINCI_MAX_DEVICES; i++) {
			struct stat status;

			if (!stat(found.gl_pathv[i], &status) && S_ISCHR(status.st_mode) &&
			    major(status.st_rdev) == major)
				snprintf(node_paths[(*count)++], sizeof(*node_paths), "%s",
					 found.gl_pathv[i]);
		}
		globfree(&found);
	}
	if (*count)
		return 0;
	return backend_complain(problem, -ENODEV,
				"Load vdavinci.ko, or unset VDAVINCI_BACKEND to run without it.",
				"no /dev/davinciN belongs to the vdavinci module");
}

static bool speaks_our_uapi(int fd)
{
	drmVersion *version = drmGetVersion(fd);
	bool ours = version && !strcmp(version->name, VDAVINCI_DRIVER_NAME) &&
		    version->version_major == 1;

	drmFreeVersion(version);
	return ours;
}

static int kernel_open(uint32_t device, struct connection **connection,
		       struct backend_problem *problem)
{
	const char *cure = "Get read and write access to it, or set VDAVINCI_BACKEND=embedded.";
	struct kernel_connection *opened = malloc(sizeof(*opened));
	int fd = opened ? open(node_paths[device], O_RDWR | O_CLOEXEC) : -1;

	if (fd >= 0 && !speaks_our_uapi(fd)) {
		close(fd);
		fd = -1;
		errno = EPROTO;
		cure = "Load the module that came with this library.";
	}
	if (fd < 0) {
		free(opened);
		return backend_complain(problem, -errno, cure, "cannot open %s: %s",
					node_paths[device], strerror(errno));
	}
	*opened = (struct kernel_connection){ { &kernel_backend }, fd };
	*connection = &opened->base;
	return 0;
}

static void kernel_disown(struct connection *connection)
{
	close(fd_of(connection));
}

static void kernel_close(struct connection *connection)
{
	close(fd_of(connection));
	free(container_of(connection, struct kernel_connection, base));
}

static int kernel_request(struct connection *connection, unsigned long command, void *argument)
{
	return drmIoctl(fd_of(connection), command, argument) ? -errno : 0;
}

static int kernel_map(struct connection *connection, uint64_t offset, size_t size, int protection,
		      void **address)
{
	void *mapping =
		mmap(nullptr, size, protection, MAP_SHARED, fd_of(connection), (off_t)offset);

	if (mapping == MAP_FAILED)
		return -errno;
	*address = mapping;
	return 0;
}

static void kernel_unmap(void *address, size_t size)
{
	munmap(address, size);
}

static int kernel_export(struct connection *connection, uint32_t handle, int *fd)
{
	return drmPrimeHandleToFD(fd_of(connection), handle, DRM_CLOEXEC | DRM_RDWR, fd) ? -errno :
											   0;
}

static int kernel_import(struct connection *connection, int fd, uint32_t *handle)
{
	return drmPrimeFDToHandle(fd_of(connection), fd, handle) ? -errno : 0;
}

static int kernel_share(struct connection *from, uint32_t handle, struct connection *to,
			uint32_t *shared)
{
	int fd, err;

	TRY(kernel_export(from, handle, &fd));
	err = kernel_import(to, fd, shared);
	close(fd);
	return err;
}

const struct backend kernel_backend = {
	.name = "kernel",
	.probe = kernel_probe,
	.open = kernel_open,
	.observe = kernel_open,
	.close = kernel_close,
	.disown = kernel_disown,
	.request = kernel_request,
	.map = kernel_map,
	.unmap = kernel_unmap,
	.share = kernel_share,
	.export_fd = kernel_export,
	.import_fd = kernel_import,
};
