/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef CALLBACK_H
#define CALLBACK_H

#include "stream.h"

/*
 * For a stream that has been destroyed: unsubscribes it, and drops the callbacks that held it up.
 */
void callbacks_forget(struct stream *stream);

#endif
