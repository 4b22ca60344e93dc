/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef FAULT_H
#define FAULT_H

#include "stream.h"

/* Takes the stream's pending fault, if it has one, and fails with the card's code for it. */
aclError fault_report(struct stream *stream);

#endif
