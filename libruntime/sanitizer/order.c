// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "order.h"

#include "history.h"
#include "values.h"

timeline_list pending;

static timeline_list slots; /* from slot 1 on */
static struct clock *host;
static uint64_t host_epoch;
/* For each word, the clock of its latest signal. */
static struct range_map signals;

struct clock *host_clock(void)
{
	return host;
}

struct moment host_moment(bool advances)
{
	return (struct moment){ HOST_SLOT, host_epoch += advances };
}

struct timeline *timeline_create(struct stream *stream)
{
	struct timeline *timeline = nullptr;

	FOR_EACH_IN(slot, slots)
		timeline = timeline ?: (*slot)->stream ? nullptr : *slot;
	if (!timeline) {
		timeline = APPEND(slots) = NEW(struct timeline);
		timeline->slot = slots.count;
	}
	timeline->stream = stream;
	STAILQ_INIT(&timeline->tasks);
	return timeline;
}

/* Keeps the one that holds at @position, and those after it. */
static void drop_changes(struct timeline *timeline, uint64_t position)
{
	struct change *changes = timeline->changes.items;
	size_t dropped = 0;

	while (dropped + 1 < timeline->changes.count && changes[dropped + 1].position <= position)
		clock_put(changes[dropped++].clock);
	timeline->changes.count -= dropped;
	if (dropped)
		memmove(changes, changes + dropped, timeline->changes.count * sizeof(*changes));
}

void timeline_destroy(struct timeline *timeline)
{
	timeline_synchronize(timeline, timeline->done);
	FOR_EACH_IN(change, timeline->changes)
		clock_put(change->clock);
	free(timeline->changes.items);
	clock_put(timeline->clock);
	clock_put(timeline->joined_host);
	*timeline = (struct timeline){ .slot = timeline->slot,
				       .base = timeline->base + timeline->done };
}

static struct moment moment_at(const struct timeline *timeline, uint64_t position)
{
	return (struct moment){ timeline->slot, timeline->base + position };
}

/* Takes over the reference. A clock that knows nothing is not worth keeping. */
static void set_signal(uint64_t address, struct clock *clock)
{
	clock_put(range_map_erase(&signals, address));
	if (clock)
		insert(&signals, address, address, clock);
}

void forget_signals(uint64_t address, uint64_t size)
{
	uint64_t first, last;

	while (range_map_next(&signals, address, &first, &last) && first - address < size)
		set_signal(first, nullptr);
}

static struct clock *clock_with(struct clock *clock, struct moment moment)
{
	clock = clock_get(clock);
	clock_learn(&clock, moment);
	return clock;
}

static void note_change(struct timeline *timeline, uint64_t position)
{
	uint64_t known = clock_at(host, timeline->slot);

	drop_changes(timeline, known - min(known, timeline->base));
	APPEND(timeline->changes) = (struct change){ position, clock_get(timeline->clock) };
}

struct actor timeline_advance(struct timeline *timeline, const struct task *task)
{
	const struct stream *stream = timeline->stream;
	bool changed =
		clock_learn(&timeline->clock, (struct moment){ HOST_SLOT, task->host_epoch });

	if (task->host != timeline->joined_host) {
		changed |= clock_join(&timeline->clock, task->host);
		clock_put(timeline->joined_host);
		timeline->joined_host = clock_get(task->host);
	}
	if (task->type == VDAVINCI_TASK_WAIT)
		changed |= clock_join(&timeline->clock, range_map_find(&signals, task->address));
	if (changed)
		note_change(timeline, task->end);
	if (task->type == VDAVINCI_TASK_SIGNAL) {
		set_signal(task->address,
			   clock_with(timeline->clock, moment_at(timeline, task->end)));
		if (task->address < DEVICE_ADDRESS_LIMIT)
			values_set(task->address, sizeof(uint64_t), true);
	}
	return (struct actor){ task->site, moment_at(timeline, task->end),
			       stream->context->device->id, stream->ring.id };
}

void timeline_follow_host(struct timeline *timeline)
{
	clock_join(&timeline->clock, host);
	clock_learn(&timeline->clock, host_moment(false));
	note_change(timeline, timeline->done + 1);
}

void timeline_saw_value(struct timeline *timeline, uint64_t address)
{
	const struct access word = { box_of_run(address, sizeof(uint64_t)) };
	const struct allocation *allocation = allocation_at(address);
	struct clock *signal = range_map_find(&signals, address);

	/* Only here is it sure that the value has not come from the host. */
	if (!signal || !allocation || is_on_host(allocation))
		timeline_follow_host(timeline);
	clock_join(&timeline->clock, signal);
	for (struct conflict writer;
	     allocation &&
	     (writer = history_find(allocation, &word, timeline->slot, timeline->clock)).actor;) {
		struct moment moment = writer.actor->moment;

		if (moment.slot != HOST_SLOT)
			clock_join(&timeline->clock, slots.items[moment.slot - 1]->clock);
		clock_learn(&timeline->clock, moment);
	}
	note_change(timeline, timeline->done + 1);
}

void timeline_synchronize(struct timeline *timeline, uint64_t position)
{
	position = min(position, timeline->done);
	if (!clock_learn(&host, moment_at(timeline, position)))
		return;
	drop_changes(timeline, position);
	if (timeline->changes.count && timeline->changes.items->position <= position)
		clock_join(&host, timeline->changes.items->clock);
	history_retire();
}

uint64_t epoch_known_to_all(uint32_t slot)
{
	uint64_t epoch = slot == HOST_SLOT ? host_epoch : clock_at(host, slot);

	FOR_EACH_IN(each, pending) {
		const struct task *task = STAILQ_FIRST(&(*each)->tasks);
		uint64_t queued = slot == HOST_SLOT ? task->host_epoch : clock_at(task->host, slot);

		if ((*each)->slot != slot)
			epoch = min(epoch, max(queued, clock_at((*each)->clock, slot)));
	}
	return epoch;
}
