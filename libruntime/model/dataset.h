/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef DATASET_H
#define DATASET_H

#include "signature.h"

/* Like a card's, one is for one thread at a time. */
struct dataset {
	struct object object;
	size_t count;
	aclDataBuffer **buffers;
	struct gear_values gear; /* that the program has chosen; it may have no values */
};

extern struct handle_table datasets;

/* The gear that @values name. */
aclError find_gear(const struct signature *signature, const struct gear_values *values,
		   uint32_t *gear);

#endif
