// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "history.h"

#include <stdio.h>

#include "guard.h"
#include "order.h"

/* A loop's accesses take turns, so each is compared with this many before it. */
#define LOOK_BACK 4
#define MIN_TRACK 32

static LIST(struct allocation *) with_history;

void footprint_add(struct footprint *footprint, const struct access *access)
{
	span_cover(access->writes ? &footprint->written : &footprint->read, access->box.start,
		   access->box.end);
	for (size_t i = footprint->accesses.count; i && i + LOOK_BACK > footprint->accesses.count;
	     i--) {
		struct access *earlier = &footprint->accesses.items[i - 1];

		if (earlier->pc == access->pc && earlier->block == access->block &&
		    earlier->writes == access->writes &&
		    earlier->return_offset == access->return_offset &&
		    box_extend(&earlier->box, &access->box))
			return;
	}
	APPEND(footprint->accesses) = *access;
}

static bool may_collide(const struct footprint *footprint, struct span span, bool writes)
{
	return spans_meet(footprint->written, span) ||
	       (writes && spans_meet(footprint->read, span));
}

static struct conflict find_in(const struct footprint *footprint, const struct access *access)
{
	if (!may_collide(footprint, (struct span){ access->box.start, access->box.end },
			 access->writes))
		return (struct conflict){};
	FOR_EACH_IN(other, footprint->accesses) {
		uint64_t address = access->writes || other->writes ?
					   box_overlap(&access->box, &other->box) :
					   NOWHERE;

		if (address != NOWHERE)
			return (struct conflict){ &footprint->actor, other, address };
	}
	return (struct conflict){};
}

/*
 * The one before @later, which may be the track's end; NULL if @clock knows it, or there is none.
 */
static const struct footprint *previous_unordered(const struct track *track,
						  const struct footprint *later,
						  const struct clock *clock)
{
	return later != track->footprints.items && !clock_knows(clock, later[-1].actor.moment) ?
		       later - 1 :
		       nullptr;
}

/* Newest first. */
#define FOR_EACH_UNORDERED(other, allocation, own_slot, clock)                                 \
	FOR_EACH_IN(track, (allocation)->tracks)                                               \
		for (const struct footprint *other = previous_unordered(                       \
			     track, track->footprints.items + track->footprints.count, clock); \
		     other && track->slot != (own_slot);                                       \
		     other = previous_unordered(track, other, clock))

struct conflict history_find(const struct allocation *allocation, const struct access *access,
			     uint32_t slot, const struct clock *clock)
{
	FOR_EACH_UNORDERED(other, allocation, slot, clock) {
		struct conflict conflict = find_in(other, access);

		if (conflict.actor)
			return conflict;
	}
	return (struct conflict){};
}

static void report_race(const struct allocation *allocation, const struct actor *actor,
			const struct access *access, struct conflict conflict)
{
	struct finding finding = { FINDING_RACE,
				   { party_of(actor, access),
				     party_of(conflict.actor, conflict.access) },
				   &allocation->birth,
				   conflict.address };
	char fix[256];

	finding.fix = fix;
	if (actor->stream && conflict.actor->stream) {
		snprintf(
			fix, sizeof(fix),
			"call aclrtRecordEvent() on stream %u after its access, and aclrtStreamWaitEvent() on stream %u before its own.",
			conflict.actor->stream, actor->stream);
		report(&finding, "nothing orders two accesses on different %s",
		       actor->device == conflict.actor->device ? "streams" : "devices");
		return;
	}
	finding.kind = FINDING_HOST_RACE;
	snprintf(
		fix, sizeof(fix),
		"call aclrtSynchronizeStream() on stream %u before the copy, or queue the copy on that stream.",
		actor->stream ?: conflict.actor->stream);
	report(&finding, "a blocking copy overtakes queued work");
}

static void check_races(const struct allocation *allocation, const struct footprint *footprint,
			const struct clock *clock)
{
	FOR_EACH_UNORDERED(other, allocation, footprint->actor.moment.slot, clock) {
		if (!may_collide(other, footprint->written, true) &&
		    !may_collide(other, footprint->read, false))
			continue;
		FOR_EACH_IN(access, footprint->accesses) {
			struct conflict conflict = find_in(other, access);

			if (conflict.actor) {
				report_race(allocation, &footprint->actor, access, conflict);
				break;
			}
		}
	}
}

/* A sum, because blocks come in any order. */
static uint64_t hash_of(const struct footprint *footprint)
{
	uint64_t sum = 0;

	FOR_EACH_IN(access, footprint->accesses) {
		uint64_t hash = mix(mix(access->writes, access->box.start), access->box.run);

		for (size_t i = 0; i < access->box.axes; i++)
			hash = mix(mix(hash, access->box.axis[i].count),
				   access->box.axis[i].stride);
		sum += hash;
	}
	return mix(sum, (uintptr_t)footprint->actor.site);
}

/* Whatever races with a footprint races with its later repeat too. So a loop takes no memory. */
static void drop_repeats(struct track *track)
{
	struct footprint *all = track->footprints.items;
	size_t first = track->footprints.count;
	struct range_map seen = {};

	for (size_t i = first; i--;) {
		all[i].hash = all[i].hash ?: hash_of(&all[i]);
		if (range_map_insert(&seen, all[i].hash, all[i].hash, track) == -EEXIST)
			free(all[i].accesses.items);
		else
			all[--first] = all[i];
	}
	range_map_clear(&seen);
	track->distinct = track->footprints.count -= first;
	memmove(all, all + first, track->distinct * sizeof(*all));
}

static struct track *track_of(struct allocation *allocation, uint32_t slot)
{
	FOR_EACH_IN(track, allocation->tracks) {
		if (track->slot == slot)
			return track;
	}
	if (!allocation->has_history)
		APPEND(with_history) = allocation;
	allocation->has_history = true;
	APPEND(allocation->tracks) = (struct track){ slot };
	return &allocation->tracks.items[allocation->tracks.count - 1];
}

void history_add(struct allocation *allocation, struct footprint *footprint,
		 const struct clock *clock, bool keeps)
{
	check_races(allocation, footprint, clock);
	if (keeps) {
		struct track *track = track_of(allocation, footprint->actor.moment.slot);

		APPEND(track->footprints) = *footprint;
		if (track->footprints.count >= 2 * track->distinct + MIN_TRACK)
			drop_repeats(track);
		guard_add(allocation, footprint);
	} else {
		free(footprint->accesses.items);
	}
	*footprint = (struct footprint){};
}

/* Drops the footprints up to @epoch. */
static void trim(struct track *track, uint64_t epoch)
{
	struct footprint *all = track->footprints.items;
	size_t dropped = 0;

	for (; dropped < track->footprints.count && all[dropped].actor.moment.epoch <= epoch;
	     dropped++)
		free(all[dropped].accesses.items);
	track->footprints.count -= dropped;
	track->distinct = min(track->distinct, track->footprints.count);
	if (!track->footprints.count)
		free(all);
	else if (dropped)
		memmove(all, all + dropped, track->footprints.count * sizeof(*all));
}

static void trim_tracks(struct allocation *allocation, bool all)
{
	for (size_t i = allocation->tracks.count; i--;) {
		struct track *track = &allocation->tracks.items[i];

		trim(track, all ? UINT64_MAX : epoch_known_to_all(track->slot));
		if (!track->footprints.count)
			*track = allocation->tracks.items[--allocation->tracks.count];
	}
}

void history_retire(void)
{
	for (size_t i = with_history.count; i--;) {
		struct allocation *allocation = with_history.items[i];

		trim_tracks(allocation, false);
		guard_update(allocation);
		allocation->has_history = allocation->tracks.count;
		if (!allocation->has_history)
			with_history.items[i] = with_history.items[--with_history.count];
	}
}

void history_forget(struct allocation *allocation)
{
	trim_tracks(allocation, true);
	free(allocation->tracks.items);
	allocation->tracks = (typeof(allocation->tracks)){};
	for (size_t i = with_history.count; allocation->has_history && i--;) {
		allocation->has_history = with_history.items[i] != allocation;
		if (!allocation->has_history)
			with_history.items[i] = with_history.items[--with_history.count];
	}
}
