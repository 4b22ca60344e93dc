/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The bytes of a strided access, in a form that has no order and no repeats of an axis. */
#ifndef BOX_H
#define BOX_H

#include <stdint.h>

#define BOX_AXES 3
#define NOWHERE UINT64_MAX

/* An access as it was made. Strides are in bytes. */
struct operand {
	uint64_t address;
	int64_t stride[BOX_AXES];
	uint64_t shape[BOX_AXES];
	uint64_t size;
};

/* Runs of bytes, repeated along axes whose strides ascend and exceed the run. */
struct box {
	uint64_t start, end;
	uint64_t run;
	uint32_t axes;
	struct box_axis {
		uint64_t count, stride;
	} axis[BOX_AXES];
};

struct box box_of(const struct operand *operand);
uint64_t box_runs(const struct box *box);
/* A byte that both have, or NOWHERE. */
uint64_t box_overlap(const struct box *a, const struct box *b);
/* Adds @next to @box if their union is a box that goes on in the same way. */
bool box_extend(struct box *box, const struct box *next);

static inline struct box box_of_run(uint64_t start, uint64_t size)
{
	return (struct box){ start, start + size, size, 0, { { 1 }, { 1 }, { 1 } } };
}

/* Unused axes have a count of 1. The body cannot break. */
#define FOR_EACH_RUN(at, box)                                                           \
	for (uint64_t at##_2 = 0; at##_2 < (box)->axis[2].count; at##_2++)              \
		for (uint64_t at##_1 = 0; at##_1 < (box)->axis[1].count; at##_1++)      \
			for (uint64_t at##_0 = 0, at = (box)->start +                   \
						       at##_2 * (box)->axis[2].stride + \
						       at##_1 * (box)->axis[1].stride;  \
			     at##_0 < (box)->axis[0].count; at##_0++, at += (box)->axis[0].stride)

#endif
