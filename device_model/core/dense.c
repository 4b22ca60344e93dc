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
/* Of gathered terms, and of results that wait for the epilogue: what stays in L1. */
#define BATCH_WORDS 3072U
/* For fewer pixels, the micro-kernel converts narrow weights as it reads them. */
#define MIN_WIDENED_PIXELS 12

#define MAX_BATCH_WORDS (VD_STRIP_ROWS * (2 * MAX_DEPTH + 2 * VD_MAX_LANES))
_Static_assert(2 * MAX_BATCH_WORDS <= VD_A_ROWS * VD_A_PITCH && BATCH_WORDS <= MAX_BATCH_WORDS,
	       "room for A, gathered and split");
_Static_assert(BATCH_WORDS == VD_STRIP_ROWS * MAX_BLOCK_OUTPUTS &&
		       BATCH_WORDS <= VD_STRIP_ROWS * VD_MAX_STRIP_COLUMNS,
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
	bool in_place; /* the source is A as it stands */
	bool splits; /* bytes are widened, on both sides */
	bool widens; /* narrow weights are */
	struct block step, block;
	struct vd_terms gathered;
	struct vd_dense batch;
};

static bool check_types(struct vd_core *core)
{
	const struct vdavinci_layer *layer = &core->descriptor.layer;
	bool integers = layer->src.type == VDAVINCI_TYPE_U8;

	if (!integers && !vd_is_layer_type(layer->src.type))
		return vd_tile_refuse(core, &layer->src.type);
	if (layer->weights.type != VDAVINCI_TYPE_I8 &&
	    (integers || !layer->weights.type || layer->weights.type > VDAVINCI_TYPE_BF16))
		return vd_tile_refuse(core, &layer->weights.type);
	if (layer->weights.stride[VDAVINCI_ROW] != (integers ? 4L : 1L) * VDAVINCI_PANEL ||
	    layer->weights.stride[VDAVINCI_COLUMN] != 1)
		return vd_tile_refuse(core, &layer->weights.stride[VDAVINCI_ROW]);
	if (layer->next.type &&
	    (layer->next.type != layer->weights.type ||
	     memcmp(layer->next.stride, layer->weights.stride, sizeof(layer->next.stride)) != 0))
		return vd_tile_refuse(core, &layer->next);
	if (!layer->channels || layer->fill > 0xff)
		return vd_tile_refuse(core, layer->channels ? &layer->fill : &layer->channels);
	if (integers && !layer->scale.type &&
	    (layer->dst.type != VDAVINCI_TYPE_I32 || layer->epilogue.length))
		return vd_tile_refuse(core, &layer->scale);
	return true;
}

static bool resolve(struct dense *job)
{
	struct vd_core *core = job->core;
	const struct vdavinci_layer *layer = &core->descriptor.layer;
	u64 terms = (u64)layer->channels * layer->axis[0].size * layer->axis[1].size;
	u64 pixels = (u64)job->layer.rows * job->layer.columns,
	    outputs = ALIGN(job->layer.outputs, VDAVINCI_PANEL);
	u32 shape[VDAVINCI_AXES];
	u64 bytes_read;

	if (terms * max(pixels, outputs) > VDAVINCI_MAX_CUBE_ELEMENTS ||
	    terms * pixels * outputs > VDAVINCI_MAX_CUBE_MACS)
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);
	job->terms = terms;
	job->word_terms = layer->src.type == VDAVINCI_TYPE_U8 ? 4 : 1;
	job->words = DIV_ROUND_UP(job->terms, job->word_terms);
	shape[VDAVINCI_PLANE] = outputs / VDAVINCI_PANEL;
	shape[VDAVINCI_ROW] = job->words;
	shape[VDAVINCI_COLUMN] = VDAVINCI_PANEL * job->word_terms;
	if (!vd_layer_resolve_image(core, &job->layer, layer->channels) ||
	    !vd_tile_resolve(core, &job->weights, &layer->weights, shape, VD_READ) ||
	    !vd_layer_resolve_vector(core, &job->layer, &job->scale, &layer->scale,
				     VDAVINCI_TYPE_F32) ||
	    !vd_layer_resolve_result(core, &job->layer))
		return false;

	/* The next instruction counts these bytes. */
	bytes_read = core->work.bytes_read;
	if (!vd_tile_resolve(core, &job->next, &layer->next, shape, VD_OPTIONAL | VD_UNWATCHED))
		return false;
	core->work.bytes_read = bytes_read;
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
	const struct vdavinci_window *axis = layer->image.axis;
	const s64 *stride = layer->image.view.stride;
	bool continues = rows_continue(&layer->epilogue.dst, layer->columns);
	u32 words = BLOCK_WORDS, depth = MAX_DEPTH;

	for (u32 i = 0; i < VDAVINCI_MAX_INPUTS; i++)
		continues &= rows_continue(&layer->epilogue.input[i], layer->columns);
	job->run = continues ? layer->rows * layer->columns : layer->columns;
	job->in_place =
		is_pointwise(&axis[0], layer->rows) && is_pointwise(&axis[1], layer->columns) &&
		(layer->rows == 1 ||
		 stride[VDAVINCI_PLANE] * axis[0].stride ==
			 stride[VDAVINCI_ROW] * axis[1].stride * layer->columns) &&
		layer->image.view.type != VDAVINCI_TYPE_F16 && job->terms % job->word_terms == 0;
	job->splits = job->word_terms > 1 && simd->integer_group == 2;
	job->widens = job->word_terms == 1 && job->weights.type != VDAVINCI_TYPE_F32 &&
		      layer->rows * layer->columns >= MIN_WIDENED_PIXELS;
	layer->direct &= layer->outputs % simd->lanes == 0;

	words >>= job->splits;
	if (!job->in_place || job->splits)
		depth = min(depth, words / min(ALIGN(layer->outputs, VD_MAX_PANEL_WIDTH),
					       GATHERED_OUTPUTS));
	job->step.words = DIV_ROUND_UP(job->words, DIV_ROUND_UP(job->words, depth));
	job->step.words = min(ALIGN(job->step.words, 16), job->words);
	depth = min(job->step.words, depth);
	words /= ALIGN(depth, 16);
	job->step.columns = min(ALIGN_DOWN(words, VD_MAX_PANEL_WIDTH), MAX_BLOCK_OUTPUTS);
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
	const u32 panels = DIV_ROUND_UP(block->columns, VDAVINCI_PANEL),
		  words = block->words * VDAVINCI_PANEL;
	struct vd_view from =
		vd_view_at(&job->weights, block->column / VDAVINCI_PANEL, block->word, 0);
	struct vd_view to = vd_float_view(job->core->scratch->b, words << job->splits);
	struct vd_dense *batch = &job->batch;

	/* Each panel is one row. */
	from.stride[VDAVINCI_ROW] = from.stride[VDAVINCI_PLANE];
	if (job->splits)
		job->core->simd->split_bytes(&to, &from, panels, words);
	else if (job->widens)
		vd_simd_load_rows(job->core->simd, &to, &from, panels, words);
	else
		to = from;
	batch->type = job->word_terms > 1 ? VD_TYPE_I8_GROUP :
		      job->widens	  ? VDAVINCI_TYPE_F32 :
					    from.type;
	batch->b = to.base;
	batch->panel_pitch = to.stride[VDAVINCI_ROW];
	batch->columns = block->columns;
	batch->depth = block->words << job->splits;
}

/* An odd number of cache lines keeps the rows out of each other's sets, with a vector to spare. */
static u32 staged_pitch(const struct dense *job)
{
	return ALIGN(job->batch.depth, 2 * VD_MAX_LANES) + VD_MAX_LANES;
}

static void prepare_a(struct dense *job, u32 first, u32 pixels)
{
	const struct vd_simd *simd = job->core->simd;
	const struct vd_image *image = &job->layer.image;
	const u32 columns = job->layer.columns;
	struct vd_view a = vd_float_view(job->core->scratch->a, staged_pitch(job));
	struct vd_view split =
		vd_float_view(job->core->scratch->a + MAX_BATCH_WORDS, staged_pitch(job));

	if (job->in_place) {
		a = vd_view_at(&image->view, 0, 0, job->gathered.channel);
		a.stride[VDAVINCI_ROW] *= image->axis[1].stride;
		a = vd_view_at(&a, 0, first, 0);
	}
	for (u32 done = 0, count; !job->in_place && done < pixels; done += count) {
		struct vd_view to = vd_view_at(&a, 0, done, 0);
		u32 column = (first + done) % columns;

		count = min(pixels - done, columns - column);
		simd->gather_windows(&to, image, (first + done) / columns, column, count,
				     &job->gathered);
	}
	if (job->splits) {
		simd->split_bytes(&split, &a, pixels, job->block.words);
		a = split;
	}
	job->batch.rows = pixels;
	job->batch.a = a.base;
	job->batch.a_pitch = a.stride[VDAVINCI_ROW];
	job->batch.fetches_a = job->in_place && !job->splits;
}

/* One run of pixels through the block, a batch at a time. */
static void multiply_run(struct dense *job, u32 row)
{
	const struct block *block = &job->block;
	struct vd_scratch *scratch = job->core->scratch;
	struct vd_dense *batch = &job->batch;
	const u32 first = row * job->layer.columns,
		  pitch = ALIGN(block->columns, job->core->simd->lanes);
	const bool last = block->word + block->words == job->words,
		   finishes = last && !job->layer.direct;
	u32 most = job->run;

	if (finishes)
		most = min(most, BATCH_WORDS / pitch / VD_STRIP_ROWS * VD_STRIP_ROWS);
	if (!job->in_place || job->splits)
		most = min(most, max(BATCH_WORDS / staged_pitch(job) / VD_STRIP_ROWS, 1U) *
					 VD_STRIP_ROWS);
	batch->init = vd_view_at(&job->layer.bias, 0, 0, block->column).base;
	batch->init_pitch = block->word ? pitch * (s64)sizeof(float) : 0;

	for (u32 done = 0; done < job->run; done += batch->rows) {
		float *sums = scratch->pixels + (size_t)(first + done) * pitch;
		u32 left = job->run - done;

		/* The last two share evenly, so that neither is a single row. */
		prepare_a(job, first + done,
			  left > most && left < most + VD_STRIP_ROWS - 2 ? left / 2 :
									   min(left, most));
		if (block->word)
			batch->init = (u8 *)sums;
		batch->tail = last && !finishes ?
				      vd_layer_tail_at(&job->layer, row, done, block->column) :
				      vd_layer_scratch_tail(last ? scratch->sums : sums, pitch);
		if (!last || (job->word_terms > 1 && !job->scale.type))
			batch->tail.out.type = VDAVINCI_TYPE_I32;
		job->core->simd->dense(batch);
		vd_allow_preemption();
		if (finishes)
			vd_layer_finish(job->core, &job->layer, &batch->tail.out, row, done,
					block->column, batch->rows, block->columns);
	}
}

/* Each strip prefetches its share of the lines of @next, which is in @weights. */
static void multiply_block(struct dense *job, const struct vd_view *weights,
			   const struct block *next)
{
	const struct vd_image *image = &job->layer.image;
	struct vd_dense *batch = &job->batch;
	u32 first = job->block.word * job->word_terms, tap = first / image->channels;
	u32 strips = job->layer.rows * job->layer.columns / job->run *
		     DIV_ROUND_UP(job->run, VD_STRIP_ROWS);

	job->gathered =
		(struct vd_terms){ tap / image->axis[1].size, tap % image->axis[1].size,
				   first % image->channels,
				   min(job->block.words * job->word_terms, job->terms - first) };
	prepare_b(job);
	batch->scale = vd_view_at(&job->scale, 0, 0, job->block.column).base;
	batch->next_b = weights_of(weights, next);
	batch->next_panel_pitch =
		next->columns < job->block.columns ? 0 : weights->stride[VDAVINCI_PLANE];
	batch->next_share = next->words * weights->stride[VDAVINCI_ROW] / strips;
	batch->next_step = DIV_ROUND_UP(2 * batch->next_share, batch->depth);
	for (u32 row = 0; row < job->layer.rows; row += job->run / job->layer.columns)
		multiply_run(job, row);
}

bool vd_cube_dense(struct vd_core *core)
{
	bool integers = core->descriptor.layer.src.type == VDAVINCI_TYPE_U8;
	struct dense job = { .core = core };
	u64 pixels;

	if (!vd_layer_begin(core, &job.layer,
			    VD_LAYER_CHANNELS | VD_LAYER_WEIGHTS | VD_LAYER_BIAS | VD_LAYER_NEXT |
				    VD_LAYER_EPILOGUE | VD_LAYER_SCALE |
				    (integers ? VD_LAYER_FILL : 0)) ||
	    !check_types(core))
		return false;
	if (!job.layer.rows)
		return true;
	if (!resolve(&job))
		return false;

	barrier_nospec();
	choose_loops(&job);
	for (job.block = block_at(&job, 0, 0); job.block.columns;) {
		struct block next =
			block_at(&job, job.block.column, job.block.word + job.block.words);
		struct block first = block_at(&job, 0, 0);

		if (next.columns)
			multiply_block(&job, &job.weights, &next);
		else if (job.next.type)
			multiply_block(&job, &job.next, &first);
		else
			multiply_block(&job, &job.weights,
				       &(struct block){ job.block.column, 0, job.block.word });
		job.block = next;
	}

	pixels = (u64)job.layer.rows * job.layer.columns;
	core->work.macs += pixels * job.layer.outputs * job.terms;
	core->budget -= (s64)((pixels + 16) * (job.layer.outputs + 64) * (job.terms + 8) /
			      VD_MACS_PER_BUDGET_UNIT);
	return true;
}
