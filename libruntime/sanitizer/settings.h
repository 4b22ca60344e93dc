/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The environment through which npu-sanitize, or a test suite, turns the sanitizer on. */
#ifndef SANITIZER_SETTINGS_H
#define SANITIZER_SETTINGS_H

/* 1, or a list of: nan, no-leaks, shuffle=SEED. */
#define SANITIZE_VARIABLE "VDAVINCI_SANITIZE"
#define SUPPRESSIONS_VARIABLE "VDAVINCI_SANITIZE_SUPPRESSIONS"
/* A file that gets a line of JSON for each finding, and for a failure of the tool. */
#define LOG_VARIABLE "VDAVINCI_SANITIZE_LOG"

#define EXIT_FINDING 66
#define EXIT_SANITIZER_FAILED 125

#endif
