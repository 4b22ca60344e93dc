// SPDX-License-Identifier: GPL-2.0 OR MIT
/* sparse cannot read what the macros make. */
#ifndef __CHECKER__
#define CREATE_TRACE_POINTS
#include "tracepoints.h"
#endif
