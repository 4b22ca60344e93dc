// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "format.h"
#include "libruntime/common/util.h"

char *profile_folder_create(const char *parent)
{
	char path[PATH_MAX], stamp[32];
	time_t now = time(nullptr);
	struct tm local;

	strftime(stamp, sizeof(stamp), "%Y%m%d%H%M%S", localtime_r(&now, &local));
	if (snprintf(path, sizeof(path), "%s/PROF_%s_XXXXXX", parent, stamp) >= PATH_MAX) {
		errno = ENAMETOOLONG;
		return nullptr;
	}
	/* Absolute, because the program may change its directory. */
	return make_parents(path) && mkdtemp(path) ? realpath(path, nullptr) : nullptr;
}
