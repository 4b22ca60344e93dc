// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A report has to name the line that is marked. */
#include <vdavinci/kernel.h>
#include <vdavinci/steps.h>

#define F32 VDAVINCI_TYPE_F32
#define TILE 64

struct args {
	float *out;
	const float *in;
	uint64_t count;
};

void store_each(const struct args *args)
{
	for (uint64_t i = 0; i < args->count; i++)
		args->out[i] = (float)i; /* blamed */
}

/* Each block doubles @count floats, from the start of its tile on. */
void double_tiles(const struct args *args)
{
	struct vdavinci_vector vector = {
		.shape = { 1, 1, args->count },
		.dst = vd_rows(args->out + vd_block_index() * TILE, F32, 0),
		.src = vd_rows(args->in + vd_block_index() * TILE, F32, 0),
	};

	VD_APPEND(&vector.chain, VD_BY(MUL, 2));
	vd_map(&vector); /* blamed */
}

/* Block i adds to out[i * count]. */
void add_to_total(const struct args *args)
{
	args->out[vd_block_index() * args->count] += args->in[vd_block_index()]; /* blamed */
}

/* Loads @count floats, and computes on a whole tile. */
void double_through_tile(const struct args *args)
{
	VD_ALIGNED float tile[TILE];
	struct vdavinci_copy load = { .shape = { 1, 1, args->count },
				      .dst = vd_rows(tile, F32, 0),
				      .src = vd_rows(args->in, F32, 0) };
	struct vdavinci_vector vector = { .shape = { 1, 1, TILE },
					  .dst = vd_rows(args->out, F32, 0),
					  .src = load.dst };

	VD_APPEND(&vector.chain, VD_BY(MUL, 2));
	vd_copy(&load);
	vd_map(&vector); /* blamed */
}

/* Sets @count elements of an array, and sums all. */
void sum_array(const struct args *args)
{
	volatile float parts[4];
	float sum = 0;

	for (uint64_t i = 0; i < args->count; i++)
		parts[i] = args->in[i];
	for (int i = 0; i < 4; i++)
		sum += parts[i]; /* blamed */ /* NOLINT(clang-analyzer-core.uninitialized.Assign) */
	*args->out = sum;
}
