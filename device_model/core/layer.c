// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "layer.h"

#include "window.h"

#define PLUS_INFINITY 0x7f800000U
#define MINUS_INFINITY 0xff800000U

static bool check_unused(struct vd_core *core, u32 fields)
{
	const struct vdavinci_layer *layer = &core->descriptor.layer;
	const struct {
		const void *field;
		size_t size;
	} optional[] = {
#define FIELD(name) { &layer->name, sizeof(layer->name) }
		FIELD(reduction), FIELD(channels), FIELD(fill), FIELD(weights),
		FIELD(bias),	  FIELD(scale),	   FIELD(next), FIELD(epilogue),
	};

	for (size_t i = 0; i < ARRAY_SIZE(optional); i++) {
		if (!(fields >> i & 1) && memchr_inv(optional[i].field, 0, optional[i].size))
			return vd_tile_refuse(core, optional[i].field);
	}
	return true;
}

bool vd_layer_begin(struct vd_core *core, struct vd_layer *job, u32 fields)
{
	const struct vdavinci_layer *layer = &core->descriptor.layer;
	const u32 *shape = layer->shape;

	*job = (struct vd_layer){ vd_shape_is_empty(shape) ? 0 : shape[0], shape[1], shape[2] };
	job->image.axis = layer->axis;
	job->image.channels = job->outputs;
	core->staged_b.k = 0;
	if (!check_unused(core, fields) || !vd_windows_check(core, layer->axis))
		return false;
	if (layer->epilogue.lane_type)
		return vd_tile_refuse(core, &layer->epilogue.lane_type);
	if ((u64)layer->axis[0].size * layer->axis[1].size > VDAVINCI_MAX_LAYER_TAPS)
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);
	return vd_tile_within(core, shape, VDAVINCI_MAX_TILE_ELEMENTS) &&
	       vd_tile_within(core,
			      (u32[]){ job->rows, job->columns,
				       ALIGN(job->outputs, VDAVINCI_PANEL) },
			      VDAVINCI_MAX_TILE_ELEMENTS);
}

bool vd_layer_resolve_image(struct vd_core *core, struct vd_layer *job, u32 channels)
{
	struct vdavinci_layer *layer = &core->descriptor.layer;

	if (layer->src.stride[VDAVINCI_COLUMN] != 1)
		return vd_tile_refuse(core, &layer->src.stride[VDAVINCI_COLUMN]);
	for (u32 i = 0; i < 2; i++)
		vd_window_clip(&layer->axis[i], layer->shape[i], &layer->src, i);
	job->image.channels = channels;
	job->image.fill = layer->fill;
	if (!vd_tile_resolve(core, &job->image.view, &layer->src,
			     (u32[]){ layer->axis[0].source, layer->axis[1].source, channels },
			     VD_READ))
		return false;
	job->image.view.stride[VDAVINCI_COLUMN] = job->image.view.size;
	return true;
}

bool vd_layer_resolve_vector(struct vd_core *core, const struct vd_layer *job, struct vd_view *view,
			     const struct vdavinci_operand *operand, u32 type)
{
	if (operand->type && (operand->type != type || operand->stride[VDAVINCI_COLUMN] != 1))
		return vd_tile_refuse(core, operand);
	return vd_tile_resolve(core, view, operand,
			       (u32[]){ 1, 1, ALIGN(job->outputs, VDAVINCI_PANEL) }, VD_OPTIONAL);
}

/* Moves on if the next step is @op with a number, which it stores. */
static bool take_number(const struct vdavinci_chain *chain, u32 *next, u32 op, u32 *number)
{
	const struct vdavinci_step *step = &chain->step[*next];

	if (*next == chain->length || step->op != op || step->x != VDAVINCI_ARG_IMMEDIATE ||
	    READ_AS(u32, &step->immediate) << 1 > PLUS_INFINITY << 1)
		return false;
	*number = READ_AS(u32, &step->immediate);
	++*next;
	return true;
}

static bool take_step(const struct vdavinci_chain *chain, u32 *next, u32 op, u32 x)
{
	bool matches = *next < chain->length && chain->step[*next].op == op &&
		       chain->step[*next].x == x;

	*next += matches;
	return matches;
}

/* Whether the chain is no more than a tail does. */
static bool find_tail(const struct vdavinci_chain *chain, const struct vd_map *map,
		      struct vd_tail *tail)
{
	u32 next = 0;

	*tail = (struct vd_tail){ .out = map->dst, .low = MINUS_INFINITY, .high = PLUS_INFINITY };
	if (map->input[0].type == map->dst.type && vd_view_is_dense(&map->input[0]) &&
	    take_step(chain, &next, VDAVINCI_STEP_ADD, VDAVINCI_ARG_INPUT0))
		tail->residual = map->input[0];
	tail->gated = take_step(chain, &next, VDAVINCI_STEP_SAVE, VDAVINCI_ARG_NONE);
	if (tail->gated && !(take_number(chain, &next, VDAVINCI_STEP_MUL, &tail->slope) &&
			     take_number(chain, &next, VDAVINCI_STEP_ADD, &tail->offset)))
		return false;
	tail->clamps = take_number(chain, &next, VDAVINCI_STEP_MAX, &tail->low);
	tail->clamps |= take_number(chain, &next, VDAVINCI_STEP_MIN, &tail->high);
	if (tail->gated && !take_step(chain, &next, VDAVINCI_STEP_MUL, VDAVINCI_ARG_SAVED))
		return false;
	return next == chain->length && vd_is_layer_type(map->dst.type) &&
	       vd_view_is_dense(&map->dst);
}

bool vd_layer_resolve_result(struct vd_core *core, struct vd_layer *job)
{
	const struct vdavinci_layer *layer = &core->descriptor.layer;

	if (!vd_layer_resolve_vector(core, job, &job->bias, &layer->bias,
				     layer->weights.type == VDAVINCI_TYPE_I8 &&
						     layer->src.type == VDAVINCI_TYPE_U8 ?
					     VDAVINCI_TYPE_I32 :
					     VDAVINCI_TYPE_F32) ||
	    !vd_tile_resolve(core, &job->epilogue.dst, &layer->dst, layer->shape, VD_WRITE) ||
	    !vd_map_resolve(core, &job->epilogue, &layer->epilogue, layer->shape))
		return false;
	job->direct = find_tail(&layer->epilogue, &job->epilogue, &job->tail) &&
		      job->outputs >= core->simd->lanes;
	return true;
}

struct vd_tail vd_layer_scratch_tail(float *scratch, u32 pitch)
{
	return (struct vd_tail){ .out = vd_float_view(scratch, pitch) };
}

struct vd_tail vd_layer_tail_at(const struct vd_layer *job, u32 row, u32 column, u32 channel)
{
	struct vd_tail tail = job->tail;

	tail.out = vd_view_at(&tail.out, row, column, channel);
	tail.residual = vd_view_at(&tail.residual, row, column, channel);
	return tail;
}

static bool is_one_run(const struct vd_view *view, u32 channels)
{
	return view->stride[VDAVINCI_ROW] == channels * view->stride[VDAVINCI_COLUMN];
}

void vd_layer_finish(struct vd_core *core, const struct vd_layer *job,
		     const struct vd_view *results, u32 row, u32 column, u32 channel, u32 pixels,
		     u32 channels)
{
	struct vd_map part;
	bool one_run;

	vd_map_at(&part, &job->epilogue, row, column, channel);
	part.src = *results;
	if (results->type == VDAVINCI_TYPE_I32) {
		vd_copy_plane(core, part.dst, part.src, pixels, channels);
		return;
	}
	/* A chain is much faster on one long row than on many short ones. */
	one_run = is_one_run(&part.src, channels) && is_one_run(&part.dst, channels);
	for (u32 i = 0; i < VDAVINCI_MAX_INPUTS; i++)
		one_run &= is_one_run(&part.input[i], channels);
	vd_map_run(core, &part, one_run ? 1 : pixels, one_run ? pixels * channels : channels);
}
