// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "libruntime/common/descriptor.h"

#define CHECK_THE_PATH "Check the path, which is relative to the working directory."

aclError file_read(const char *path, size_t limit, char **contents, size_t *size)
{
	/* Non-blocking, or the open of a FIFO would wait. */
	DESCRIPTOR fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		return FAIL(ACL_ERROR_INVALID_FILE, CHECK_THE_PATH, "cannot open %s: %s", path,
			    strerror(errno));
	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return FAIL(ACL_ERROR_INVALID_FILE, CHECK_THE_PATH, "%s is not a regular file",
			    path);
	*size = status.st_size;
	if (*size > limit)
		return FAIL(ACL_ERROR_INVALID_FILE_SIZE, CHECK_THE_PATH,
			    "%s has %zu bytes, and the limit is %zu", path, *size, limit);

	*contents = calloc(1, *size + 1);
	if (!*contents)
		return FAIL_NO_HOST_MEMORY();
	if (read(fd, *contents, *size) == status.st_size)
		return ACL_SUCCESS;
	free(*contents);
	return FAIL(ACL_ERROR_INVALID_FILE, CHECK_THE_PATH, "cannot read all of %s", path);
}
