// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Races between the blocks of one launch, which nothing orders. */
#include "byte_set.h"
#include "history.h"

/* By the blocks so far, within what the launch writes. */
static struct byte_set written, read;

struct block {
	struct span read, written;
	const struct access *first, *end;
};

static int by_block(const void *left, const void *right)
{
	return ((const struct access *)left)->block - ((const struct access *)right)->block;
}

static int by_start(const void *left, const void *right)
{
	uint64_t a = ((const struct block *)left)->written.start,
		 b = ((const struct block *)right)->written.start;

	return (a > b) - (a < b);
}

/* The usual launch: each block writes a range of its own, and reads nothing in another's. */
static bool keep_apart(struct block *blocks, size_t count, struct span all)
{
	for (size_t i = 0; i < count; i++) {
		struct span *own = &blocks[i].written;

		if (spans_meet(blocks[i].read, all))
			span_cover(own, max(blocks[i].read.start, all.start),
				   min(blocks[i].read.end, all.end));
	}
	qsort(blocks, count, sizeof(*blocks), by_start);
	for (size_t i = 1; i < count; i++) {
		if (blocks[i].written.start < blocks[i - 1].written.end)
			return false;
	}
	return true;
}

static void report_collision(const struct allocation *allocation, const struct footprint *footprint,
			     const struct access *access, uint64_t address)
{
	const struct box byte = box_of_run(address, 1);

	FOR_EACH_IN(other, footprint->accesses) {
		if (other->block == access->block || !(other->writes || access->writes) ||
		    box_overlap(&other->box, &byte) == NOWHERE)
			continue;
		report(
			&(struct finding){
				FINDING_BLOCK_RACE,
				{ party_of(&footprint->actor, access),
				  party_of(&footprint->actor, other) },
				&allocation->birth,
				address,
				"give each block bytes of its own, or use two launches: blocks cannot wait for each other." },
			"two blocks of one launch access the same bytes, and one writes");
		return;
	}
}

/* False after a collision. */
static bool add_block(const struct allocation *allocation, const struct footprint *footprint,
		      const struct block *block, bool is_last)
{
	const struct span all = footprint->written;

	for (const struct access *access = block->first; access < block->end; access++) {
		uint64_t address = byte_set_find_in_box(&written, &access->box, all.start, all.end);

		if (address == NOWHERE && access->writes)
			address = byte_set_find_in_box(&read, &access->box, all.start, all.end);
		if (address != NOWHERE) {
			report_collision(allocation, footprint, access, address);
			return false;
		}
	}
	for (const struct access *access = block->first; !is_last && access < block->end;
	     access++) {
		if (spans_meet((struct span){ access->box.start, access->box.end }, all))
			byte_set_put_box(access->writes ? &written : &read, &access->box, all.start,
					 all.end, true);
	}
	return true;
}

void check_blocks(const struct allocation *allocation, struct footprint *footprint)
{
	static LIST(struct block) blocks;
	const struct span all = footprint->written;

	if (!all.end || footprint->accesses.count < 2)
		return;
	qsort(footprint->accesses.items, footprint->accesses.count, sizeof(struct access),
	      by_block);
	blocks.count = 0;
	FOR_EACH_IN(access, footprint->accesses) {
		struct block *block;

		if (!blocks.count || access->block != access[-1].block)
			APPEND(blocks) = (struct block){ .first = access };
		block = &blocks.items[blocks.count - 1];
		block->end = access + 1;
		if (spans_meet((struct span){ access->box.start, access->box.end }, all))
			span_cover(access->writes ? &block->written : &block->read,
				   access->box.start, access->box.end);
	}
	if (keep_apart(blocks.items, blocks.count, all))
		return;

	for (size_t i = 0; i < blocks.count && add_block(allocation, footprint, &blocks.items[i],
							 i + 1 == blocks.count);
	     i++)
		continue;
	/* Rounded out to whole chunks, which are dropped without a look. */
	byte_set_put(&written, all.start & ~0xffffUL, (all.end | 0xffff) + 1, false);
	byte_set_put(&read, all.start & ~0xffffUL, (all.end | 0xffff) + 1, false);
}
