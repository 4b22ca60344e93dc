// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The instruction for packed weights: the loops around its micro-kernel. A block of the weights
 * stays in L2 while strips of pixels pass it, and meanwhile the next block is prefetched.
 */
#include "layer.h"

#define BLOCK_WORDS (32U << 10)
/* A strip of A this deep stays in L1. */
#define MAX_DEPTH 512U
/* What has to be gathered should serve this many outputs. */
#define GATHERED_OUTPUTS 256U
#define MAX_BLOCK_OUTPUTS 512U
/* Results that wait for the epilogue, and stay in L1. */
#define PENDING_FLOATS 1536
#define STAGED_PITCH (VD_A_PITCH * sizeof(float))

_Static_assert(2 * MAX_DEPTH + VD_MAX_LANES <= VD_A_PITCH, "room for a row of A");
_Static_assert(PENDING_FLOATS + VD_STRIP_ROWS * MAX_BLOCK_OUTPUTS <= VD_STRIP_ROWS * VD_MAX_STRIP_COLUMNS,
	       "room for the results");

/* Outputs by words of depth. */
struct block {
	u32 column, columns;
	u32 word, words;
};

struct dense {
	struct vd_core *core;
	struct vd_layer layer;
	struct vd_view weights, scale, next;
	u32 terms; /* k */
	u32 word_terms; /* 4 for integers */
	u32 words;
	u32 run; /* pixels that follow each other in the output, and in the epilogue's inputs */
	bool in_place; /* each pixel of the source is a row of A as it stands */
	bool splits; /* bytes are widened */
	struct block step, block;
	struct vd_terms gathered;
	u32 row, column; /* of the next pixel */
	struct vd_dense strip;
};

static bool check_types(struct vd_core *core)
{
	const struct vdavinci_layer *layer = &core->descriptor.layer;
	bool integers = layer->src.type == VDAVINCI_TYPE_U8;

	if (!integers && !vd_is_layer_type(layer->src.type))
		return vd_tile_refuse(core, &layer->src.type);
	if (integers ? layer->weights.type != VDAVINCI_TYPE_I8 : !vd_is_layer_type(layer->weights.type))
		return vd_tile_refuse(core, &layer->weights.type);
	if (layer->weights.stride[VDAVINCI_ROW] != (integers ? 4L : 1L) * VDAVINCI_PANEL ||
	    layer->weights.stride[VDAVINCI_COLUMN] != 1)
		return vd_tile_refuse(core, &layer->weights.stride[VDAVINCI_ROW]);
	if (layer->next.type && (layer->next.type != layer->weights.type ||
				 memcmp(layer->next.stride, layer->weights.stride, sizeof(layer->next.stride)) != 0))
		return vd_tile_refuse(core, &layer->next);
	if (!layer->channels || layer->fill > 0xff)
		return vd_tile_refuse(core, layer->channels ? &layer->fill : &layer->channels);
	if (integers && !layer->scale.type && (layer->dst.type != VDAVINCI_TYPE_I32 || layer->epilogue.length))
		return vd_tile_refuse(core, &layer->scale);
	return true;
}

static bool resolve(struct dense *job)
{
	struct vd_core *core = job->core;
	const struct vdavinci_layer *layer = &core->descriptor.layer;
	u64 terms = (u64)layer->channels * layer->axis[0].size * layer->axis[1].size;
	u64 pixels = (u64)job->layer.rows * job->layer.columns, outputs = ALIGN(job->layer.outputs, VDAVINCI_PANEL);
	u32 shape[VDAVINCI_AXES];

	if (terms * max(pixels, outputs) > VDAVINCI_MAX_CUBE_ELEMENTS || terms * pixels * outputs > VDAVINCI_MAX_CUBE_MACS)
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);
	job->terms = terms;
	job->word_terms = layer->weights.type == VDAVINCI_TYPE_I8 ? 4 : 1;
	job->words = DIV_ROUND_UP(job->terms, job->word_terms);
	shape[VDAVINCI_PLANE] = outputs / VDAVINCI_PANEL;
	shape[VDAVINCI_ROW] = job->words;
	shape[VDAVINCI_COLUMN] = VDAVINCI_PANEL * job->word_terms;
	if (!vd_layer_resolve_image(core, &job->layer, layer->channels) ||
	    !vd_tile_resolve(core, &job->weights, &layer->weights, shape, VD_READ) ||
	    !vd_layer_resolve_vector(core, &job->layer, &job->scale, &layer->scale, VDAVINCI_TYPE_F32) ||
	    !vd_layer_resolve_result(core, &job->layer))
		return false;

	/* The next instruction counts these bytes. */
	terms = core->work.bytes_read;
	if (!vd_tile_resolve(core, &job->next, &layer->next, shape, VD_OPTIONAL))
		return false;
	core->work.bytes_read = terms;
	return true;
}

static bool rows_continue(const struct vd_view *view, u32 columns)
{
	return view->stride[VDAVINCI_PLANE] == columns * view->stride[VDAVINCI_ROW];
}

static bool is_pointwise(const struct vdavinci_window *axis, u32 outputs)
{
	return axis->size == 1 && !axis->origin && (u64)(outputs - 1) * axis->stride < axis->source;
}

static void choose_loops(struct dense *job)
{
	struct vd_layer *layer = &job->layer;
	const struct vd_simd *simd = job->core->simd;
	bool continues = rows_continue(&layer->epilogue.dst, layer->columns);
	u32 words = BLOCK_WORDS, depth = MAX_DEPTH;

	for (u32 i = 0; i < VDAVINCI_MAX_INPUTS; i++)
		continues &= rows_continue(&layer->epilogue.input[i], layer->columns);
	job->run = continues ? layer->rows * layer->columns : layer->columns;
	job->in_place = is_pointwise(&layer->image.axis[0], layer->rows) &&
			is_pointwise(&layer->image.axis[1], layer->columns) &&
			layer->image.view.type != VDAVINCI_TYPE_F16 && job->terms % job->word_terms == 0;
	job->splits = job->word_terms > 1 && simd->integer_group == 2;
	layer->direct &= layer->outputs % simd->lanes == 0;

	if (job->weights.type == VDAVINCI_TYPE_F16)
		words *= 2;
	words >>= job->splits;
	if (!job->in_place || job->splits)
		depth = min(depth, words / min(ALIGN(layer->outputs, VD_MAX_PANEL_WIDTH), GATHERED_OUTPUTS));
	job->step.words = DIV_ROUND_UP(job->words, DIV_ROUND_UP(job->words, depth));
	job->step.words = min(ALIGN(job->step.words, 16), job->words);
	job->step.columns = min(ALIGN_DOWN(words / ALIGN(min(job->step.words, depth), 16), VD_MAX_PANEL_WIDTH), MAX_BLOCK_OUTPUTS);
	job->step.columns = max_t(u32, job->step.columns, VD_MAX_PANEL_WIDTH);
}

/* Depth goes first. After the last block comes an empty one. */
static struct block block_at(const struct dense *job, u32 column, u32 word)
{
	if (word == job->words) {
		column = min(column + job->step.columns, job->layer.outputs);
		word = 0;
	}
	return (struct block){ column, min(job->step.columns, job->layer.outputs - column), word,
			       min(job->step.words, job->words - word) };
}

static const u8 *weights_of(const struct vd_view *weights, const struct block *block)
{
	return vd_view_at(weights, block->column / VDAVINCI_PANEL, block->word, 0).base;
}

static void prepare_b(struct dense *job)
{
	const struct block *block = &job->block;
	struct vd_dense *strip = &job->strip;
	size_t half = sizeof(u32[VDAVINCI_PANEL]) * block->words;
	u8 *staged = (u8 *)job->core->scratch->b;

	strip->b = weights_of(&job->weights, block);
	strip->panel_pitch = job->weights.stride[VDAVINCI_PLANE];
	strip->next_panel_pitch = strip->panel_pitch;
	strip->columns = block->columns;
	strip->depth = block->words << job->splits;
	if (!job->splits)
		return;
	for (size_t panel = 0; panel * VDAVINCI_PANEL < block->columns; panel++)
		job->core->simd->split_bytes(staged + 2 * panel * half, staged + (2 * panel + 1) * half,
					     strip->b + (s64)panel * strip->panel_pitch, half / sizeof(u32), true);
	strip->b = staged;
	strip->panel_pitch = (s64)(2 * half);
}

static const u8 *pixel_at(const struct dense *job, u32 row, u32 column)
{
	const struct vd_image *image = &job->layer.image;

	return vd_view_at(&image->view, row * image->axis[0].stride, column * image->axis[1].stride,
			  job->gathered.channel).base;
}

static void prepare_a(struct dense *job)
{
	const struct vd_simd *simd = job->core->simd;
	struct vd_dense *strip = &job->strip;
	u8 *staged = (u8 *)job->core->scratch->a;

	for (u32 r = 0; r < strip->rows; r++, staged += STAGED_PITCH) {
		u8 *split = staged + VD_STRIP_ROWS * STAGED_PITCH;

		strip->a[r] = job->in_place ? pixel_at(job, job->row, job->column) : staged;
		if (!job->in_place)
			simd->gather_window(staged, &job->layer.image, job->row, job->column, &job->gathered);
		if (job->splits && job->block.words < simd->lanes) {
			/* Or the first half's vector would reach into the second's. */
			simd->split_bytes(split, split + STAGED_PITCH / 2, strip->a[r], job->block.words, false);
			memcpy(split + job->block.words * sizeof(u32), split + STAGED_PITCH / 2, job->block.words * sizeof(u32));
		} else if (job->splits) {
			simd->split_bytes(split, split + job->block.words * sizeof(u32), strip->a[r], job->block.words, false);
		}
		strip->a[r] = job->splits ? split : strip->a[r];
		if (++job->column == job->layer.columns) {
			job->column = 0;
			job->row++;
		}
	}
}

/* Names the next strip's pixels for prefetching, if they lie evenly in one row of the source. */
static void look_ahead(struct dense *job)
{
	const struct vd_image *image = &job->layer.image;
	struct vd_dense *strip = &job->strip;

	strip->next_a_bytes = 0;
	if (image->axis[0].size > 1 || image->axis[1].size > 1 || job->row == job->layer.rows ||
	    (u64)job->row * image->axis[0].stride >= image->axis[0].source ||
	    ((u64)job->column + VD_STRIP_ROWS - 1) * image->axis[1].stride >= image->axis[1].source)
		return;
	strip->next_a = pixel_at(job, job->row, job->column);
	strip->next_a_pitch = image->view.stride[VDAVINCI_ROW] * image->axis[1].stride;
	strip->next_a_bytes = job->gathered.count * image->view.size;
}

/* Two strips of five keep the multipliers busy, where six and one would not. */
static u32 strip_rows(u32 pixels)
{
	return pixels > 3 * VD_STRIP_ROWS ? VD_STRIP_ROWS : DIV_ROUND_UP(pixels, DIV_ROUND_UP(pixels, VD_STRIP_ROWS));
}

/* One run of pixels through the block. */
static void multiply_run(struct dense *job, size_t share)
{
	const struct block *block = &job->block;
	struct vd_scratch *scratch = job->core->scratch;
	struct vd_dense *strip = &job->strip;
	const u32 row = job->row, pitch = ALIGN(block->columns, job->core->simd->lanes);
	const bool last = block->word + block->words == job->words, direct = last && job->layer.direct;
	struct vd_view results = vd_float_view(scratch->sums, pitch);
	float *sums = scratch->pixels + (size_t)row * job->layer.columns * pitch;
	u32 pending = 0;

	if (!last || (job->word_terms > 1 && !job->scale.type))
		results.type = VDAVINCI_TYPE_I32;
	strip->tail = direct ? vd_layer_tail_at(&job->layer, row, 0, block->column) :
			       vd_layer_scratch_tail(last ? scratch->sums : sums, pitch);
	strip->tail.out.type = direct ? strip->tail.out.type : results.type;
	strip->init = block->word ? (u8 *)sums : vd_view_at(&job->layer.bias, 0, 0, block->column).base;
	strip->init_pitch = block->word ? results.stride[VDAVINCI_ROW] : 0;

	for (u32 done = 0; done < job->run;) {
		strip->rows = strip_rows(job->run - done);
		prepare_a(job);
		look_ahead(job);
		job->core->simd->dense(strip);

		done += strip->rows;
		pending += strip->rows;
		strip->next_b += share;
		if (block->word)
			strip->init += strip->rows * strip->init_pitch;
		strip->tail.out.base = vd_view_at(&strip->tail.out, 0, strip->rows, 0).base;
		strip->tail.residual.base = vd_view_at(&strip->tail.residual, 0, strip->rows, 0).base;
		if (!last || direct || (pending * pitch < PENDING_FLOATS && done < job->run))
			continue;
		vd_layer_finish(job->core, &job->layer, &results, row, done - pending, block->column, pending, block->columns);
		strip->tail.out.base = results.base;
		pending = 0;
	}
}

/* Each strip prefetches its share of the lines of @next, which is in @weights. */
static void multiply_block(struct dense *job, const struct vd_view *weights, const struct block *next)
{
	const struct vd_image *image = &job->layer.image;
	struct vd_dense *strip = &job->strip;
	u32 first = job->block.word * job->word_terms, tap = first / image->channels;
	u32 strips = job->layer.rows * job->layer.columns / job->run * DIV_ROUND_UP(job->run, VD_STRIP_ROWS);
	size_t share = next->words * weights->stride[VDAVINCI_ROW] / strips;

	job->gathered = (struct vd_terms){ tap / image->axis[1].size, tap % image->axis[1].size, first % image->channels,
					   min(job->block.words * job->word_terms, job->terms - first) };
	prepare_b(job);
	strip->scale = vd_view_at(&job->scale, 0, 0, job->block.column).base;
	strip->next_b = weights_of(weights, next);
	strip->next_step = DIV_ROUND_UP(2 * share, strip->depth);
	if (next->columns < job->block.columns)
		strip->next_panel_pitch = 0;
	job->row = 0;
	job->column = 0;
	while (job->row < job->layer.rows)
		multiply_run(job, share);
}

bool vd_cube_dense(struct vd_core *core)
{
	bool integers = core->descriptor.layer.src.type == VDAVINCI_TYPE_U8;
	struct dense job = { .core = core };
	u64 pixels;

	if (!vd_layer_begin(core, &job.layer, VD_LAYER_CHANNELS | VD_LAYER_WEIGHTS | VD_LAYER_BIAS | VD_LAYER_NEXT |
			    VD_LAYER_EPILOGUE | (integers ? VD_LAYER_FILL | VD_LAYER_SCALE : 0)) || !check_types(core))
		return false;
	if (!job.layer.rows)
		return true;
	if (!resolve(&job))
		return false;

	barrier_nospec();
	choose_loops(&job);
	job.strip.type = job.weights.type;
	for (job.block = block_at(&job, 0, 0); job.block.columns;) {
		struct block next = block_at(&job, job.block.column, job.block.word + job.block.words);
		struct block first = block_at(&job, 0, 0);

		if (next.columns)
			multiply_block(&job, &job.weights, &next);
		else if (job.next.type)
			multiply_block(&job, &job.next, &first);
		else
			multiply_block(&job, &job.weights, &(struct block){ job.block.column, 0, job.block.word });
		job.block = next;
	}

	pixels = (u64)job.layer.rows * job.layer.columns;
	core->work.macs += pixels * job.layer.outputs * job.terms;
	core->budget -= (s64)((pixels + 16) * (job.layer.outputs + 64) * (job.terms + 8) / VD_MACS_PER_BUDGET_UNIT);
	return true;
}
