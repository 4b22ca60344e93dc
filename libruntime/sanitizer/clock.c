// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "clock.h"

#include "internal.h"

struct clock *clock_get(struct clock *clock)
{
	if (clock)
		clock->references++;
	return clock;
}

void clock_put(struct clock *clock)
{
	if (clock && !--clock->references)
		free(clock);
}

static struct clock *replace_by_copy(struct clock **clock, uint32_t size)
{
	struct clock *copy;

	size = max(size, *clock ? (*clock)->size : 0);
	copy = checked(malloc(sizeof(*copy) + size * sizeof(*copy->at)));
	*copy = (struct clock){ 1, size };
	for (uint32_t slot = 0; slot < size; slot++)
		copy->at[slot] = clock_at(*clock, slot);
	clock_put(*clock);
	return *clock = copy;
}

bool clock_join(struct clock **clock, struct clock *other)
{
	struct clock *joined = nullptr;

	for (uint32_t slot = 0; other && other != *clock && slot < other->size; slot++) {
		if (other->at[slot] <= clock_at(*clock, slot))
			continue;
		joined = joined ?: replace_by_copy(clock, other->size);
		joined->at[slot] = other->at[slot];
	}
	return joined;
}

bool clock_learn(struct clock **clock, struct moment moment)
{
	if (clock_knows(*clock, moment))
		return false;
	replace_by_copy(clock, moment.slot + 1)->at[moment.slot] = moment.epoch;
	return true;
}
