/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Vector clocks: for each slot, the latest epoch that is known to be over. Slot 0 is the host's,
 * and each live stream has another. A clock is shared and never changes; NULL knows nothing.
 */
#ifndef CLOCK_H
#define CLOCK_H

#include <stdint.h>

#define HOST_SLOT 0

struct clock {
	uint32_t references;
	uint32_t size;
	uint64_t at[];
};

struct moment {
	uint32_t slot;
	uint64_t epoch;
};

static inline uint64_t clock_at(const struct clock *clock, uint32_t slot)
{
	return clock && slot < clock->size ? clock->at[slot] : 0;
}

static inline bool clock_knows(const struct clock *clock, struct moment moment)
{
	return clock_at(clock, moment.slot) >= moment.epoch;
}

struct clock *clock_get(struct clock *clock);
void clock_put(struct clock *clock);
/* Each replaces *@clock by one that knows more, and returns whether it had to. */
bool clock_join(struct clock **clock, struct clock *other);
bool clock_learn(struct clock **clock, struct moment moment);

#endif
