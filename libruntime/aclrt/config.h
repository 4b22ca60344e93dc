/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef CONFIG_H
#define CONFIG_H

#include "error.h"

aclError config_check(const char *path);

#endif
