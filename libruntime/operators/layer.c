// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Cuts a layer into tiles. Costs are in multiply-adds of the cube. */
#include "layer.h"

#include <math.h>
#include <string.h>

#include "elementwise.h"
#include "kernels/layer.h"

enum { DST, SRC, WEIGHTS, BIAS, ORIGINS };
enum { ROWS, COLUMNS, CHANNELS };

/* The widest micro-kernel's. */
#define OUTPUT_MULTIPLE 64
#define STRIP_ROWS 6
#define INSTRUCTION_COST 16e3
#define SECOND_WORKER_COST 100e3
/* Keeps the points of a transform out of each other's cache sets. */
#define POINT_GAP 16
#define DEPTHWISE_L1_FLOATS 2400
/* So that local memory holds a panel of plain weights, for an input that is not finite. */
#define MAX_WINOGRAD_CHANNELS (WINOGRAD_LOCAL_FLOATS / WINOGRAD_TAPS / VDAVINCI_PANEL)

static const unsigned char layer_elf[] = {
#embed "libruntime/operators/kernels/layer.elf"
};

static const unsigned char winograd_elf[] = {
#embed "libruntime/operators/kernels/winograd.elf"
};

static struct builtin_file file = BUILTIN_FILE(layer_elf),
			   winograd_file = BUILTIN_FILE(winograd_elf);
static struct builtin dense_kernel = { &file, "aclnn_dense" };
static struct builtin depthwise_kernel = { &file, "aclnn_depthwise" };
static struct builtin winograd_kernel = { &winograd_file, "aclnn_winograd" };

struct cut {
	int64_t size[VDAVINCI_AXES];
	int64_t tiles_per_block;
	double cost; /* of a block; then of the slowest worker */
};

struct job {
	struct view y;
	struct layer layer;
	int64_t size[VDAVINCI_AXES]; /* of one image and group */
	int64_t multiple[VDAVINCI_AXES];
	int64_t channels; /* of x, in one group */
	uint32_t workers;
	/* Calls consider() if a tile of that size is possible. */
	void (*weigh)(struct job *job, struct cut cut);
	struct cut best[LAYER_CUTS];
};

static int64_t tiles_along(const struct job *job, const struct cut *cut, int axis)
{
	return DIV_ROUND_UP(job->size[axis], cut->size[axis]);
}

static void consider(struct job *job, struct cut cut)
{
	int64_t blocks = view_size(&job->y, 0) * job->layer.groups * tiles_along(job, &cut, ROWS) *
			 tiles_along(job, &cut, COLUMNS) * tiles_along(job, &cut, CHANNELS) /
			 cut.tiles_per_block;
	int64_t rounds = DIV_ROUND_UP(blocks, job->workers);

	/* Workers do not start or finish together, which large blocks cannot make up for. */
	cut.cost = cut.cost * ((double)rounds + 0.05) + (blocks > 1 ? SECOND_WORKER_COST : 0);
	for (size_t i = 0; i < LAYER_CUTS; i++) {
		struct cut worse = job->best[i];

		if (worse.cost && worse.cost <= cut.cost)
			continue;
		job->best[i] = cut;
		cut = worse;
		if (!cut.cost)
			break;
	}
}

/* The next smaller size that cuts the axis evenly, or 0. A @size of 0 asks for the first. */
static int64_t smaller(const struct job *job, int axis, int64_t size)
{
	int64_t whole = job->size[axis], multiple = job->multiple[axis];

	if (!size)
		return whole;
	if (size <= multiple)
		return 0;
	size = max(ALIGN(size - size / 16, multiple) - multiple, multiple);
	return ALIGN(DIV_ROUND_UP(whole, DIV_ROUND_UP(whole, size)), multiple);
}

#define FOR_EACH_SIZE(cut, axis) \
	for ((cut).size[axis] = 0; ((cut).size[axis] = smaller(job, axis, (cut).size[axis]));)

static struct cut choose_cut(struct job *job)
{
	struct cut cut = { .tiles_per_block = 1 };
	uint32_t chosen = job->layer.cut;

	FOR_EACH_SIZE(cut, ROWS)
	FOR_EACH_SIZE(cut, COLUMNS)
	FOR_EACH_SIZE(cut, CHANNELS)
	job->weigh(job, cut);
	while (chosen && !job->best[chosen].cost)
		chosen--;
	return job->best[chosen];
}

static void begin(struct job *job, const struct plan *plan, const struct view *y,
		  const struct layer *layer)
{
	*job = (struct job){ *y,
			     *layer,
			     { view_size(y, 1), view_size(y, 2), view_size(y, 3) / layer->groups },
			     .channels = view_size(&layer->x, 3) / layer->groups,
			     .workers = plan->workers };
}

static void image_operand(struct plan *plan, struct vdavinci_operand *operand,
			  const struct view *image)
{
	if (image->type)
		plan_operand(plan, operand, image, image->axis[1].stride, image->axis[2].stride,
			     view_size(image, 3) > 1 ? image->axis[3].stride : 1);
}

static void set_source(struct plan *plan, const struct job *job, struct vdavinci_layer *instruction)
{
	const struct window *window = &job->layer.window;

	for (int i = 0; i < 2; i++)
		instruction->axis[i] = (struct vdavinci_window){ -window->before[i],
								 view_size(&job->layer.x, 1 + i),
								 window->size[i], window->stride[i],
								 window->dilation[i] };
	image_operand(plan, &instruction->src, &job->layer.x);
}

static void set_result(struct plan *plan, const struct job *job, struct vdavinci_layer *instruction)
{
	const struct layer *layer = &job->layer;

	image_operand(plan, &instruction->dst, &job->y);
	if (layer->bias.type)
		plan_operand(plan, &instruction->bias, &layer->bias, 0, 0, 1);
	if (layer->scale.type)
		plan_operand(plan, &instruction->scale, &layer->scale, 0, 0, 1);
	for (size_t i = 0; i < VDAVINCI_MAX_INPUTS; i++)
		image_operand(plan, &instruction->epilogue.input[i], &layer->input[i]);
	chain_set_steps(&instruction->epilogue, layer->steps);
}

struct loops {
	const struct view *views[2][OPERANDS];
	struct layer_tilings *tilings;
};

/*
 * Along an axis of the images, @step elements at a time. @own has the strides of what is not an
 * image.
 */
static uint32_t add_loop(const struct job *job, struct loops *loops, size_t image_axis,
			 int64_t step, struct dimension own, uint64_t tile, uint32_t axis)
{
	struct dimension extra = { own.size, { own.stride[BIAS] } };

	own.stride[DST] = job->y.axis[image_axis].stride * step;
	for (size_t i = 0; i < VDAVINCI_MAX_INPUTS; i++)
		extra.stride[1 + i] = job->layer.input[i].axis[image_axis].stride * step;
	if (loops->views[1][0] || loops->views[1][1])
		tiling_add(&loops->tilings->extra, loops->views[1], &extra, tile, axis);
	return tiling_add(&loops->tilings->main, loops->views[0], &own, tile, axis);
}

static const struct view *if_present(const struct view *view)
{
	return view->type ? view : nullptr;
}

/* @channel has the strides of src and of the weights from one output to the next. */
static void launch_tiles(struct plan *plan, const struct job *job, const struct cut *cut,
			 struct dimension channel, struct builtin *kernel, void *args,
			 uint32_t *shape, struct layer_tilings *tilings)
{
	static const struct view origin = { .type = I8 };
	const struct layer *layer = &job->layer;
	const int64_t padded = ALIGN(job->size[CHANNELS], VDAVINCI_PANEL);
	struct loops loops = { { { &job->y, &layer->x, if_present(&layer->weights),
				   if_present(&layer->bias), &origin, &origin },
				 { if_present(&layer->scale) } },
			       tilings };
	uint32_t blocks;

	for (size_t i = 0; i < VDAVINCI_MAX_INPUTS; i++)
		loops.views[1][1 + i] = if_present(&layer->input[i]);
	channel.size = job->size[CHANNELS];
	channel.stride[BIAS] = 1;
	shape[CHANNELS] = add_loop(job, &loops, 3, 1, channel, cut->size[CHANNELS], CHANNELS);
	for (int i = COLUMNS; i >= ROWS; i--) {
		struct dimension places = { job->size[i] };

		places.stride[ORIGINS + i] = layer->window.stride[i];
		shape[i] = add_loop(job, &loops, 1 + i, 1, places, cut->size[i], i);
	}
	add_loop(job, &loops, 3, job->size[CHANNELS],
		 (struct dimension){
			 layer->groups,
			 { 0, job->channels, padded * channel.stride[WEIGHTS], padded } },
		 1, VD_NO_AXIS);
	add_loop(job, &loops, 0, 1,
		 (struct dimension){ view_size(&job->y, 0), { 0, layer->x.axis[0].stride } }, 1,
		 VD_NO_AXIS);

	blocks = tiling_finish(&tilings->main, loops.views[0], &(struct nest){},
			       VDAVINCI_MAX_BLOCKS);
	if (cut->tiles_per_block > 1) {
		tilings->main.tiles_per_block = cut->tiles_per_block;
		blocks = tilings->main.tiles / cut->tiles_per_block;
	}
	plan_launch(plan, kernel, blocks, args, tiling_args_size(args, &tilings->extra));
}

static bool is_pointwise(const struct window *window)
{
	return window->size[0] * window->size[1] == 1;
}

bool dense_fits(const struct window *window, int64_t channels)
{
	int64_t taps = window->size[0] * window->size[1];

	return taps <= VDAVINCI_MAX_LAYER_TAPS && channels &&
	       taps * channels * VDAVINCI_PANEL <= VDAVINCI_MAX_CUBE_ELEMENTS;
}

static void weigh_dense(struct job *job, struct cut cut)
{
	const struct window *window = &job->layer.window;
	int64_t m = cut.size[ROWS] * cut.size[COLUMNS],
		n = ALIGN(cut.size[CHANNELS], VDAVINCI_PANEL),
		k = job->channels * window->size[0] * window->size[1];
	/* What an element costs to fetch: a weight, and a term that may have to be gathered. */
	const double weight = 6, term = is_pointwise(window) ? 4 : 10;

	if (m * n > VDAVINCI_MAX_TILE_ELEMENTS || k * max(m, n) > VDAVINCI_MAX_CUBE_ELEMENTS ||
	    m * n * k > VDAVINCI_MAX_CUBE_MACS ||
	    (cut.size[ROWS] > 1 && cut.size[COLUMNS] < job->size[COLUMNS]))
		return;
	cut.cost = (double)k * ((double)(m * n) + weight * (double)n + term * (double)m) +
		   INSTRUCTION_COST;
	consider(job, cut);
}

/* All pixels become one row, if nothing but their order matters. */
static void flatten(struct job *job)
{
	struct job flat = *job;
	struct view *const images[] = { &flat.y,
					&flat.layer.x,
					&flat.layer.input[0],
					&flat.layer.input[1],
					&flat.layer.input[2],
					&flat.layer.input[3] };
	const struct window *window = &job->layer.window;

	for (int i = 0; i < 2; i++) {
		if (window->size[i] > 1 || window->stride[i] > 1 || window->before[i] ||
		    view_size(&job->layer.x, 1 + i) != job->size[i])
			return;
	}
	flat.size[ROWS] = 1;
	flat.size[COLUMNS] = view_span(&job->y, 0, 3);
	for (size_t i = 0; i < countof(images); i++) {
		if (!view_reshape(images[i],
				  SIZES(1, 1, flat.size[COLUMNS], view_size(images[i], 3))))
			return;
	}
	if (flat.size[COLUMNS] <= INT32_MAX)
		*job = flat;
}

void plan_dense(struct plan *plan, const struct view *y, const struct layer *layer)
{
	const int64_t word = view_size(&layer->weights, 3),
		      panel = view_span(&layer->weights, 2, 4);
	struct layer_args args = { { .fill = layer->fill } };
	struct job job;
	struct cut cut;

	begin(&job, plan, y, layer);
	flatten(&job);
	job.weigh = weigh_dense;
	job.multiple[ROWS] = 1;
	job.multiple[COLUMNS] = STRIP_ROWS;
	job.multiple[CHANNELS] = panel / VDAVINCI_PANEL * OUTPUT_MULTIPLE <=
						 VDAVINCI_MAX_CUBE_ELEMENTS ?
					 OUTPUT_MULTIPLE :
					 VDAVINCI_PANEL;
	cut = choose_cut(&job);

	args.layer.channels = job.channels;
	set_source(plan, &job, &args.layer);
	set_result(plan, &job, &args.layer);
	plan_operand(plan, &args.layer.weights, &layer->weights, panel, word, 1);
	launch_tiles(plan, &job, &cut,
		     (struct dimension){ .stride[WEIGHTS] = panel / VDAVINCI_PANEL }, &dense_kernel,
		     &args, args.layer.shape, &args.tilings);
}

static bool patch_fits(const struct window *window, const int64_t *size, int64_t *reached)
{
	int64_t channels = ALIGN(size[CHANNELS], VDAVINCI_PANEL),
		outputs = size[ROWS] * size[COLUMNS] * channels;

	*reached = channels;
	for (int i = 0; i < 2; i++)
		*reached *= min((size[i] - 1) * window->stride[i] + window_reach(window, i),
				VDAVINCI_MAX_STAGED_FLOATS + 1);
	return outputs <= VDAVINCI_MAX_TILE_ELEMENTS && *reached <= VDAVINCI_MAX_STAGED_FLOATS &&
	       outputs * window->size[0] * window->size[1] <= VDAVINCI_MAX_DEPTHWISE_MACS;
}

bool depthwise_fits(const struct window *window)
{
	int64_t reached;

	return window->size[0] * window->size[1] <= VDAVINCI_MAX_LAYER_TAPS &&
	       patch_fits(window, (int64_t[]){ 1, 1, OUTPUT_MULTIPLE }, &reached);
}

static void weigh_depthwise(struct job *job, struct cut cut)
{
	const struct window *window = &job->layer.window;
	int64_t reached, pixels = cut.size[ROWS] * cut.size[COLUMNS],
			 taps = window->size[0] * window->size[1];
	/* Neighbouring windows find their pixels and their weights in L1, if those fit. */
	int64_t per_tap = taps * cut.size[CHANNELS] > DEPTHWISE_L1_FLOATS ? 4 : 2;

	if (!patch_fits(window, cut.size, &reached))
		return;
	/* Each pixel and each row has some overhead, so tiles keep their channels if they can. */
	cut.cost = (double)(pixels * (cut.size[CHANNELS] + 16) * (per_tap * taps + 8) +
			    2 * reached + 2000 * cut.size[ROWS]) +
		   INSTRUCTION_COST;
	consider(job, cut);
}

void plan_depthwise(struct plan *plan, const struct view *y, const struct layer *layer)
{
	struct layer_args args = { { .reduction = layer->weights.type ? VDAVINCI_REDUCE_SUM :
									VDAVINCI_REDUCE_MAX } };
	struct job job;
	struct cut cut;

	begin(&job, plan, y, layer);
	job.weigh = weigh_depthwise;
	job.multiple[ROWS] = job.multiple[COLUMNS] = 1;
	job.multiple[CHANNELS] = VDAVINCI_PANEL;
	cut = choose_cut(&job);

	set_source(plan, &job, &args.layer);
	set_result(plan, &job, &args.layer);
	if (layer->weights.type)
		plan_operand(plan, &args.layer.weights, &layer->weights,
			     layer->weights.axis[0].stride, layer->weights.axis[1].stride, 1);
	launch_tiles(plan, &job, &cut, (struct dimension){ .stride = { [SRC] = 1, [WEIGHTS] = 1 } },
		     &depthwise_kernel, &args, args.layer.shape, &args.tilings);
}

bool winograd_fits(const struct window *window, int64_t channels, int64_t outputs)
{
	for (int i = 0; i < 2; i++) {
		if (window->size[i] != 3 || window->stride[i] != 1 || window->dilation[i] != 1)
			return false;
	}
	return channels && channels <= MAX_WINOGRAD_CHANNELS &&
	       (channels | outputs) % VDAVINCI_PANEL == 0;
}

static int64_t transformed_tiles(const struct job *job, const struct cut *cut)
{
	return DIV_ROUND_UP(cut->size[ROWS], job->multiple[ROWS]) *
	       DIV_ROUND_UP(cut->size[COLUMNS], job->multiple[COLUMNS]);
}

static void weigh_winograd(struct job *job, struct cut cut)
{
	const int64_t points = view_size(&job->layer.weights, 1), m = transformed_tiles(job, &cut),
		      n = cut.size[CHANNELS], k = job->channels;
	const int64_t pieces = tiles_along(job, &cut, CHANNELS),
		      floats = points * (m * (k + n) + 2L * POINT_GAP);
	const int64_t blocks = view_size(&job->y, 0) * tiles_along(job, &cut, ROWS) *
			       tiles_along(job, &cut, COLUMNS) * pieces;
	/* An element's transform is slower when the tiles do not stay in L2. */
	const double weight = 6, transform = floats > WINOGRAD_LOCAL_FLOATS / 2 ? 20 : 16;
	const double product = (double)k * ((double)(m * n) + weight * (double)n + 2 * (double)m) +
			       transform * (double)(m * n) + INSTRUCTION_COST / 2;

	if (floats > WINOGRAD_LOCAL_FLOATS ||
	    cut.size[ROWS] * cut.size[COLUMNS] * n > VDAVINCI_MAX_TILE_ELEMENTS ||
	    m * k > VDAVINCI_MAX_TILE_ELEMENTS || n * k > VDAVINCI_MAX_CUBE_ELEMENTS ||
	    m * n * k > VDAVINCI_MAX_CUBE_MACS)
		return;
	/* A block's outputs are whole tiles, so that each can prefetch for the next. */
	for (int64_t each = job->size[CHANNELS] % n ? 1 : pieces; each; each--) {
		cut.tiles_per_block = each;
		cut.cost = (double)points * ((double)each * product + transform * (double)(m * k));
		if (pieces % each == 0 && blocks / each <= VDAVINCI_MAX_BLOCKS)
			consider(job, cut);
	}
}

static struct vdavinci_operand local_tiles(int64_t offset, int64_t tiles, int64_t channels)
{
	return (struct vdavinci_operand){ offset * sizeof(float),
					  { tiles * channels + POINT_GAP, channels, 1 },
					  F32 };
}

void plan_winograd(struct plan *plan, const struct view *y, const struct layer *layer)
{
	const int64_t points = view_size(&layer->weights, 1), size = lround(sqrt((double)points)),
		      panel = view_span(&layer->weights, 1, 4);
	struct winograd_args args = {};
	struct job job;
	struct cut cut;

	begin(&job, plan, y, layer);
	job.weigh = weigh_winograd;
	job.multiple[ROWS] = job.multiple[COLUMNS] = size - 2;
	job.multiple[CHANNELS] = OUTPUT_MULTIPLE;
	cut = choose_cut(&job);
	if (!cut.cost) {
		plan->status = NN_INVALID(plan->call, "Use a smaller batch.",
					  "the images need more than %d blocks",
					  VDAVINCI_MAX_BLOCKS);
		return;
	}

	set_source(plan, &job, &args.in);
	set_result(plan, &job, &args.out);
	for (int i = 0; i < 2; i++) {
		args.out.axis[i] = (struct vdavinci_window){ 0, 0, size, size - 2, 1 };
		args.product.axis[i] = (struct vdavinci_window){ 0, 1, 1, 1, 1 };
		args.in.axis[i].size = size;
		args.in.axis[i].stride = size - 2;
	}
	args.in.shape[CHANNELS] = args.product.channels = job.channels;
	args.in.dst = args.product.src =
		local_tiles(0, transformed_tiles(&job, &cut), job.channels);
	args.out.src = args.product.dst = local_tiles(points * args.in.dst.stride[VDAVINCI_PLANE],
						      transformed_tiles(&job, &cut),
						      cut.size[CHANNELS]);
	args.product.shape[ROWS] = 1;
	plan_operand(plan, &args.product.weights, &layer->weights, panel, VDAVINCI_PANEL, 1);
	args.product.next = args.product.weights;
	args.product.next.address = 0;
	launch_tiles(plan, &job, &cut,
		     (struct dimension){ .stride[WEIGHTS] = panel / VDAVINCI_PANEL },
		     &winograd_kernel, &args, args.out.shape, &args.tilings);
}
