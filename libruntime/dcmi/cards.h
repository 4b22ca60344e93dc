/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* How libdcmi reaches the devices, and how its calls fail. */
#ifndef DCMI_CARDS_H
#define DCMI_CARDS_H

#include <dcmi_ext.h>

#include "libruntime/backend/backend.h"
#include "libruntime/common/util.h"

/* Keeps the message, and returns @code. */
[[gnu::format(printf, 2, 3)]] int refuse(int code, const char *format, ...);

#define REQUIRE(pointer) \
	TRY((pointer) ? DCMI_OK : (refuse(0, #pointer " is NULL"), DCMI_ERR_CODE_INVALID_PARAMETER))

int card_check(int card, int chip);
/* A device is open only during a call, so that a monitor keeps neither it nor the module busy. */
int card_open(int card, int chip, struct connection **connection);
/* Turns a request's errno into a code. */
int card_result(int card, int err);

static inline void card_close(struct connection **connection)
{
	if (*connection)
		(*connection)->backend->close(*connection);
}

#define USE_CARD(name, card, chip)                                      \
	[[gnu::cleanup(card_close)]] struct connection *name = nullptr; \
	TRY(card_open(card, chip, &name))

#endif
