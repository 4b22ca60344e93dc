// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Fetches a tile instruction's descriptor, and checks its operands. */
#include "watch.h"

#define ISSUE_COST 100

static const struct tile_instruction {
	u8 unit;
	u8 operation;
	u16 descriptor_size;
	bool (*run)(struct vd_core *core);
} instructions[] = {
	{ VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_MAP, sizeof(struct vdavinci_vector),
	  vd_vector_map },
	{ VDAVINCI_UNIT_CUBE, VDAVINCI_CUBE_MATMUL, sizeof(struct vdavinci_cube), vd_cube_matmul },
	{ VDAVINCI_UNIT_CUBE, VDAVINCI_CUBE_DENSE, sizeof(struct vdavinci_layer), vd_cube_dense },
	{ VDAVINCI_UNIT_CUBE, VDAVINCI_CUBE_MATVEC, sizeof(struct vdavinci_cube), vd_cube_matvec },
	{ VDAVINCI_UNIT_CUBE, VDAVINCI_CUBE_SCALED_MATVEC, sizeof(struct vdavinci_scaled),
	  vd_cube_scaled_matvec },
	{ VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_STENCIL, sizeof(struct vdavinci_stencil),
	  vd_vector_stencil },
	{ VDAVINCI_UNIT_CUBE, VDAVINCI_CUBE_CONVOLVE, sizeof(struct vdavinci_stencil),
	  vd_cube_convolve },
	{ VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_DEPTHWISE, sizeof(struct vdavinci_layer),
	  vd_vector_depthwise },
	{ VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_WINOGRAD_IN, sizeof(struct vdavinci_layer),
	  vd_vector_winograd_in },
	{ VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_WINOGRAD_OUT, sizeof(struct vdavinci_layer),
	  vd_vector_winograd_out },
	{ VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_SORT, sizeof(struct vdavinci_sort),
	  vd_vector_sort },
	{ VDAVINCI_UNIT_TRANSFER, VDAVINCI_TRANSFER_COPY, sizeof(struct vdavinci_copy),
	  vd_transfer_copy },
	{ VDAVINCI_UNIT_TRANSFER, VDAVINCI_TRANSFER_GATHER, sizeof(struct vdavinci_indexed),
	  vd_transfer_gather },
	{ VDAVINCI_UNIT_TRANSFER, VDAVINCI_TRANSFER_SCATTER, sizeof(struct vdavinci_indexed),
	  vd_transfer_scatter },
};

static bool access_bytes(struct vd_core *core, u64 address, u64 size, u64 traffic, bool write,
			 u8 **memory)
{
	const struct vd_window *guess = &core->window[VD_LOCAL_WINDOW];

	return vd_core_access(core, &guess, address, size, traffic, write, NULL, memory);
}

bool vd_tile_refuse(struct vd_core *core, const void *field)
{
	return vd_core_raise(core, VDAVINCI_FAULT_DESCRIPTOR,
			     (const u8 *)field - (const u8 *)&core->descriptor);
}

bool vd_tile_within(struct vd_core *core, const u32 shape[VDAVINCI_AXES], u64 limit)
{
	u64 count = (u64)shape[VDAVINCI_PLANE] * shape[VDAVINCI_ROW];

	if (check_mul_overflow(count, (u64)shape[VDAVINCI_COLUMN], &count) || count > limit)
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);
	return true;
}

/* The bytes from the lowest element to the end of the highest. False if that overflows. */
static bool measure(struct vd_view *view, const struct vdavinci_operand *operand,
		    const u32 shape[VDAVINCI_AXES], u64 *below, u64 *span)
{
	*below = 0;
	*span = view->size;
	for (u32 axis = 0; axis < VDAVINCI_AXES; axis++) {
		s64 reach;

		/* The stride of a single element is arbitrary; these keep the fast paths open. */
		if (shape[axis] == 1) {
			view->stride[axis] = axis == VDAVINCI_COLUMN ? view->size : 0;
			continue;
		}
		if (check_mul_overflow(operand->stride[axis], (s64)view->size,
				       &view->stride[axis]) ||
		    check_mul_overflow(view->stride[axis], (s64)shape[axis] - 1, &reach) ||
		    check_add_overflow(*span, reach < 0 ? -(u64)reach : (u64)reach, span))
			return false;
		if (reach < 0)
			*below -= reach;
	}
	return true;
}

bool vd_tile_resolve_present(struct vd_core *core, struct vd_view *view,
			     const struct vdavinci_operand *operand, const u32 shape[VDAVINCI_AXES],
			     u32 use)
{
	u64 count = (u64)shape[VDAVINCI_PLANE] * shape[VDAVINCI_ROW] * shape[VDAVINCI_COLUMN];
	bool write = use & VD_WRITE;
	u64 below, span;
	u8 *lowest;

	*view = (struct vd_view){ .type = operand->type,
				  .size = vdavinci_type_size(operand->type) };
	if (operand->flags & ~(write ? VDAVINCI_OPERAND_STREAMING : 0))
		return vd_tile_refuse(core, &operand->flags);
	if (!view->size || (write && operand->type >= VDAVINCI_TYPE_I4_LOW))
		return vd_tile_refuse(core, &operand->type);
	if (vd_shape_is_empty(shape))
		return true;

	if (operand->address & (view->size - 1))
		return vd_core_refuse(core, VDAVINCI_FAULT_ALIGNMENT, operand->address, view->size,
				      write);
	if (!measure(view, operand, shape, &below, &span) || below > operand->address)
		return vd_core_refuse(core, VDAVINCI_FAULT_BOUNDS, operand->address, U64_MAX,
				      write);

	if (!access_bytes(core, operand->address - below, span, min(count * view->size, span),
			  write, &lowest))
		return false;
	view->base = lowest + below;
	if (unlikely(core->watch) && !(use & VD_UNWATCHED))
		vd_watch_operand(core, write ? VDAVINCI_ACCESS_WRITE : VDAVINCI_ACCESS_READ,
				 operand->address, view, shape);
	return true;
}

static bool log_record(struct vd_core *core, u64 address, u64 size)
{
	u8 *record;

	if (!size || size > VDAVINCI_MAX_LOG_RECORD)
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);
	if (!access_bytes(core, address, size, size, false, &record))
		return false;

	if (unlikely(core->watch))
		vd_watch_peek(core, address, size);
	barrier_nospec();
	memcpy(core->log_record, record, size);
	core->log_size = size;
	core->stop = VD_STOP_LOG;
	core->budget = 0;
	return true;
}

static bool run_timed(struct vd_core *core, const struct tile_instruction *instruction)
{
	u64 start = ktime_get_ns();
	bool done = instruction->run(core);

	core->unit_ns[instruction->unit - VDAVINCI_UNIT_TRANSFER] += ktime_get_ns() - start;
	return done;
}

static bool issue(struct vd_core *core, const struct vd_insn *insn)
{
	u32 unit = vd_tile_unit(insn), operation = vd_tile_operation(insn);
	u64 address = core->x[insn->rs1];

	if (unit == VDAVINCI_UNIT_SCALAR && operation == VDAVINCI_SCALAR_LOG)
		return log_record(core, address, core->x[insn->rs2]);

	for (size_t i = 0; i < ARRAY_SIZE(instructions) && !insn->rs2; i++) {
		u32 size = instructions[i].descriptor_size;
		u8 *descriptor;

		if (instructions[i].unit != unit || instructions[i].operation != operation)
			continue;
		if (!access_bytes(core, address, size, size, false, &descriptor))
			return false;
		memcpy(&core->descriptor, descriptor, size);
		if (unlikely(core->watch))
			vd_watch_peek(core, address, size);
		return unlikely(core->timed) ? run_timed(core, &instructions[i]) :
					       instructions[i].run(core);
	}
	return vd_core_raise(core, VDAVINCI_FAULT_INSTRUCTION, (u32)insn->imm);
}

bool vd_tile_run(struct vd_core *core, const struct vd_insn *insn)
{
	u64 bytes_read = core->work.bytes_read, bytes_written = core->work.bytes_written;
	bool done;

	if (vd_core_is_stale(core)) {
		core->stop = VD_STOP_YIELD;
		return false;
	}
	core->budget -= ISSUE_COST;
	done = issue(core, insn);
	if (unlikely(core->watch))
		vd_watch_instruction(core, insn, done);
	if (done)
		return true;

	/* After a miss the instruction runs again, and must not be counted twice. */
	core->work.bytes_read = bytes_read;
	core->work.bytes_written = bytes_written;
	return false;
}
