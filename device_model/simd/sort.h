/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Orders a row's places by their ranks, or only picks the first few. */
#ifndef VD_SORT_H
#define VD_SORT_H

#include "lanes.h"

/* Up to here, insertion beats setting up a radix sort's counts. */
#define FEW_PLACES 32
#define RANK_DIGITS 4

/* In place. Each NaN is the greatest, and the two zeros are equal. */
static void make_ranks(const struct vd_sort *job)
{
	const s32 flip = job->descending ? -1 : 0;
	const bool floats = job->floats;
	s32 *ranks = job->ranks;
	u32 column;

	for (column = 0; column < job->columns; column += LANES) {
		vint bits = READ_AS(vint, ranks + column), size = bits & MAGNITUDE;

		if (floats)
			bits = pick_bits(size > INFINITY_BITS, splat_bits(MAGNITUDE),
					 pick_bits(bits < 0, -size, size));
		WRITE_AS(vint, ranks + column, bits ^ flip);
	}
	while (column-- > job->columns)
		ranks[column] = MAGNITUDE;
}

static __always_inline u32 rank_digit(s32 rank, u32 digit)
{
	return ((u32)rank ^ 1U << 31) >> 8 * digit & 0xff;
}

static void radix_sort(const struct vd_sort *job, u32 count)
{
	u32(*starts)[VD_SORT_BUCKETS] = job->starts;
	u16 *from = job->places, *to = job->spare;
	const s32 *ranks = job->ranks;

	memset(starts, 0, RANK_DIGITS * sizeof(*starts));
	for (u32 i = 0; i < count; i++) {
		s32 rank = ranks[from[i]];

		UNROLL
		for (u32 digit = 0; digit < RANK_DIGITS; digit++)
			starts[digit][rank_digit(rank, digit)]++;
	}
	for (u32 digit = 0; digit < RANK_DIGITS; digit++) {
		u32 *start = starts[digit];
		u16 *done = to;

		if (start[rank_digit(ranks[*from], digit)] == count)
			continue;
		for (u32 bucket = 0, total = 0; bucket < VD_SORT_BUCKETS; bucket++) {
			u32 size = start[bucket];

			start[bucket] = total;
			total += size;
		}
		for (u32 i = 0; i < count; i++)
			to[start[rank_digit(ranks[from[i]], digit)]++] = from[i];
		to = from;
		from = done;
	}
	if (from != job->places)
		memcpy(job->places, from, count * sizeof(*from));
}

/* Stable. The first @sorted places are in order already. */
static __always_inline void sort_places(const struct vd_sort *job, u32 sorted, u32 count)
{
	const s32 *ranks = job->ranks;
	u16 *places = job->places;

	if (count > FEW_PLACES) {
		radix_sort(job, count);
		return;
	}
	for (; sorted < count; sorted++) {
		u32 place = places[sorted], slot = sorted;

		for (; slot && ranks[places[slot - 1]] > ranks[place]; slot--)
			places[slot] = places[slot - 1];
		places[slot] = place;
	}
}

/* Collects what beats the worst of the best so far, and sorts whenever there is enough of it. */
static void sort_row(const struct vd_sort *job)
{
	const u32 wanted = job->count, columns = job->columns;
	const u32 room = wanted < FEW_PLACES ? wanted + 1 : 2 * wanted + VD_SORT_BUCKETS;
	u32 column = min(ALIGN(room, LANES), columns), kept = wanted;
	const s32 *ranks = job->ranks;
	s32 bar;

	make_ranks(job);
	for (u32 i = 0; i < column; i++)
		job->places[i] = i;
	sort_places(job, 1, column);

	for (bar = ranks[job->places[wanted - 1]]; column < columns; column += LANES) {
		for (u32 lanes = lane_bits(READ_AS(vint, ranks + column) < bar); lanes;
		     lanes &= lanes - 1) {
			job->places[kept++] = column + __builtin_ctz(lanes);
			if (kept < room)
				continue;
			sort_places(job, wanted, kept);
			kept = wanted;
			bar = ranks[job->places[wanted - 1]];
		}
	}
	if (kept > wanted)
		sort_places(job, wanted, kept);
}

#endif
