// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "watch.h"

#define LINE 1024
#define MARK 0xff
/* A longer run of local memory is cheaper as a record than as marks. */
#define MAX_MARKED_RUN 4096
/* What one scalar can take: a record for every other byte, and its own. */
#define SCALAR_RECORDS 8
#define SCALAR_COST 8
#define LOOK_AHEAD 32
#define FLOAT_REGISTERS 32

static const struct vd_window no_window;

static bool is_local(u64 address)
{
	return address > VDAVINCI_CONST_BASE + VDAVINCI_MAX_CONST_SIZE;
}

static bool is_constant(u64 address)
{
	return address >= VDAVINCI_CONST_BASE && !is_local(address);
}

/* For bytes that an access has been checked for. */
static u32 local_offset(const struct vd_core *core, u64 address, u32 size)
{
	return array_index_nospec(address - core->window[VD_LOCAL_WINDOW].start,
				  (u64)core->local_size - size + 1);
}

static __always_inline void mark(struct vd_watch *watch, u32 offset, u32 size)
{
	memset(watch->written + offset, MARK, size);
	for (u32 line = offset / LINE; line <= (offset + size - 1) / LINE; line++)
		watch->lines[line] = true;
}

static struct vdavinci_access_record run_of(const struct vd_core *core, u32 kind, u64 address,
					    u64 size)
{
	return (struct vdavinci_access_record){
		.kind = kind,
		.worker = core->watch->worker,
		.view = { address,
			  { 0, 0, size },
			  { 1, 1, 1 },
			  core->x[VD_RA] - VDAVINCI_CODE_BASE,
			  size },
	};
}

/* Turns the marks in a range into records. False if there is no room for all. */
static bool report_marks(struct vd_core *core, u32 offset, u32 size)
{
	struct vd_watch *watch = core->watch;

	for (u32 end = offset + size; offset < end;) {
		u32 stop = min(end, (offset / LINE + 1) * LINE);
		u8 *first = watch->lines[offset / LINE] ?
				    memchr(watch->written + offset, MARK, stop - offset) :
				    NULL;
		const u8 *beyond;

		if (!first) {
			offset = stop;
			continue;
		}
		if (watch->count == VD_WATCH_RECORDS)
			return false;
		offset = first - watch->written;
		beyond = memchr(first, 0, stop - offset) ?: watch->written + stop;
		watch->records[watch->count++] =
			run_of(core, VDAVINCI_ACCESS_WRITE,
			       core->window[VD_LOCAL_WINDOW].start + offset, beyond - first);
		memset(first, 0, beyond - first);
	}
	return true;
}

bool vd_watch_begin(struct vd_core *core, u32 worker, u32 flags,
		    const struct vdavinci_launch *launch, u64 number)
{
	u32 lines = DIV_ROUND_UP(core->local_size, LINE);
	struct vd_watch *watch = core->watch_memory ?:
					 kvzalloc(sizeof(*watch) + lines * (LINE + 1), VD_GFP);

	if (!watch)
		return false;
	core->watch_memory = watch;
	core->watch = watch;
	memset(watch, 0, offsetof(struct vd_watch, operands));
	watch->worker = worker;
	watch->checks_values = flags & VDAVINCI_TRACE_VALUES;
	watch->lines = watch->written + lines * LINE;
	for (u8 *line = watch->lines; (line = memchr(line, true, watch->lines + lines - line));
	     *line = false)
		memset(watch->written + (line - watch->lines) * LINE, 0, LINE);
	for (u32 i = 0; i < ARRAY_SIZE(core->window_of); i++)
		core->window_of[i] = &no_window;

	watch->sent = 0;
	watch->count = 1;
	*watch->records = (struct vdavinci_access_record){
		.kind = VDAVINCI_ACCESS_BLOCK,
		.worker = worker,
		.launch = { launch->label, number, core->x[VD_SP], launch->program, launch->entry,
			    core->x[VD_TP] },
	};
	if (!launch->args_size)
		return true;
	mark(watch, local_offset(core, core->x[VD_SP], launch->args_size), launch->args_size);
	if (launch->args_address) {
		watch->records[1] =
			run_of(core, VDAVINCI_ACCESS_PEEK, launch->args_address, launch->args_size);
		watch->records[watch->count++].pc = launch->entry;
	}
	return true;
}

static bool is_non_finite(const u8 *element, u32 type)
{
	if (type == VDAVINCI_TYPE_F32)
		return !(~READ_AS(u32, element) & 0x7f800000);
	return !(~READ_AS(u16, element) & (type == VDAVINCI_TYPE_F16 ? 0x7c00 : 0x7f80));
}

static void check_values(struct vd_core *core, struct vd_watched_operand *operand)
{
	const u32 *shape = operand->record.view.shape;
	const struct vd_view *view = &operand->view;

	if (!view->type || view->type > VDAVINCI_TYPE_BF16 ||
	    operand->record.view.address >= VDAVINCI_CODE_BASE)
		return;
	/* An image counts the pixels between its windows too, which no limit on the work covers. */
	if ((u64)shape[VDAVINCI_PLANE] * shape[VDAVINCI_ROW] >
	    VDAVINCI_MAX_CUBE_MACS / shape[VDAVINCI_COLUMN])
		return;
	barrier_nospec();
	for (u32 plane = 0; plane < shape[VDAVINCI_PLANE]; plane++) {
		for (u32 row = 0; row < shape[VDAVINCI_ROW]; row++) {
			for (u32 column = 0; column < shape[VDAVINCI_COLUMN]; column++)
				operand->record.flags |= is_non_finite(
					vd_view_at(view, plane, row, column).base, view->type);
			vd_allow_preemption();
		}
		core->budget -= (s64)shape[VDAVINCI_ROW] * shape[VDAVINCI_COLUMN];
	}
}

static bool writes(u32 kind)
{
	return kind == VDAVINCI_ACCESS_WRITE || kind == VDAVINCI_ACCESS_COPY_TO;
}

void vd_watch_operand(struct vd_core *core, u32 kind, u64 address, const struct vd_view *view,
		      const u32 shape[VDAVINCI_AXES])
{
	struct vd_watch *watch = core->watch;
	struct vd_watched_operand *operand = &watch->operands[watch->operand_count++];

	/* An output may be an input too, which is read first. */
	for (; kind == VDAVINCI_ACCESS_READ && operand > watch->operands &&
	       writes(operand[-1].record.kind);
	     operand--)
		*operand = operand[-1];
	operand->record = run_of(core, kind, address, view->size);
	memcpy(operand->record.view.stride, view->stride, sizeof(view->stride));
	memcpy(operand->record.view.shape, shape, sizeof(operand->record.view.shape));
	operand->view = *view;
	if (watch->checks_values && !writes(kind))
		check_values(core, operand);
}

void vd_watch_peek(struct vd_core *core, u64 address, u32 size)
{
	if (address < VDAVINCI_CODE_BASE)
		vd_watch_operand(core, VDAVINCI_ACCESS_PEEK, address,
				 &(struct vd_view){ .size = size }, (u32[]){ 1, 1, 1 });
}

void vd_watch_forget(struct vd_core *core, u32 kind)
{
	struct vd_watch *watch = core->watch;
	u32 kept = 0;

	for (u32 i = 0; i < watch->operand_count; i++) {
		if (watch->operands[i].record.kind != kind)
			watch->operands[kept++] = watch->operands[i];
	}
	watch->operand_count = kept;
}

/* False if its record has to wait for room. */
static bool record_local(struct vd_core *core, struct vd_watched_operand *operand,
			 bool *needs_record)
{
	const struct vdavinci_access_record *record = &operand->record;
	u64 low = record->view.address, span = record->view.size;
	bool is_run = true;
	u32 offset;

	for (u32 axis = VDAVINCI_AXES; axis--;) {
		s64 reach = record->view.stride[axis] * (record->view.shape[axis] - 1);

		is_run &= !reach || record->view.stride[axis] == (s64)span;
		low += min_t(s64, reach, 0);
		span += reach < 0 ? -reach : reach;
	}
	offset = local_offset(core, low, span);
	is_run &= span <= MAX_MARKED_RUN;

	if (record->kind == VDAVINCI_ACCESS_WRITE) {
		*needs_record = !is_run;
		if (is_run)
			mark(core->watch, offset, span);
		return true;
	}
	*needs_record = !is_run || record->kind == VDAVINCI_ACCESS_COPY_TO ||
			memchr(core->watch->written + offset, 0, span);
	return !*needs_record || report_marks(core, offset, span);
}

bool vd_watch_record(struct vd_core *core)
{
	struct vd_watch *watch = core->watch;

	for (; watch->operands_done < watch->operand_count; watch->operands_done++) {
		struct vd_watched_operand *operand = &watch->operands[watch->operands_done];
		bool needs_record = !is_constant(operand->record.view.address);

		if ((is_local(operand->record.view.address) &&
		     !record_local(core, operand, &needs_record)) ||
		    watch->count == VD_WATCH_RECORDS)
			return false;
		if (needs_record)
			watch->records[watch->count++] = operand->record;
		else if (operand->record.kind == VDAVINCI_ACCESS_COPY_FROM)
			operand[1].record.kind = VDAVINCI_ACCESS_WRITE;
	}
	watch->operand_count = 0;
	watch->operands_done = 0;
	return true;
}

void vd_watch_instruction(struct vd_core *core, const struct vd_insn *insn, bool done)
{
	struct vd_watch *watch = core->watch;

	/*
	 * Rows that have moved count, but not an instruction that is to run again from its start.
	 */
	if (!done && (core->stop == VD_STOP_MISS || !watch->rows_done))
		watch->operand_count = 0;
	for (u32 i = 0; i < watch->operand_count; i++) {
		watch->operands[i].record.pc = (insn - core->program->code) * sizeof(u32);
		if (watch->checks_values && writes(watch->operands[i].record.kind))
			check_values(core, &watch->operands[i]);
	}
	/* This ends the slice at the instruction's jump. */
	if (!vd_watch_record(core))
		core->budget = 0;
}

void vd_watch_fault(struct vd_core *core)
{
	const struct vdavinci_fault *fault = &core->fault;
	struct vd_watch *watch = core->watch;
	struct vdavinci_access_record *record = &watch->operands[watch->operand_count].record;

	if ((fault->kind != VDAVINCI_FAULT_UNMAPPED && fault->kind != VDAVINCI_FAULT_BOUNDS) ||
	    fault->address >= VDAVINCI_CODE_BASE || watch->operand_count == VD_WATCH_OPERANDS)
		return;
	*record = run_of(core,
			 fault->flags & VDAVINCI_FAULT_WRITE ? VDAVINCI_ACCESS_BAD_WRITE :
							       VDAVINCI_ACCESS_BAD_READ,
			 fault->address, fault->size);
	record->pc = core->pc * sizeof(u32);
	watch->operand_count++;
}

static bool is_float_access(u32 op)
{
	return op == VD_OP_FLW || op == VD_OP_FLD || op == VD_OP_FSW || op == VD_OP_FSD;
}

/* Whether the loaded value is next used by a store, as in the copy of a struct with its padding. */
static bool is_only_moved(const struct vd_insn *load)
{
	bool is_float = is_float_access(load->op);

	/* The code ends with an END. */
	for (const struct vd_insn *insn = load + 1; insn < load + LOOK_AHEAD; insn++) {
		switch (insn->op) {
		case VD_OP_SB:
		case VD_OP_SH:
		case VD_OP_SW:
		case VD_OP_SD:
		case VD_OP_FSW:
		case VD_OP_FSD:
			if (!is_float && insn->rs1 == load->rd)
				return false;
			if (insn->rs2 == load->rd && is_float_access(insn->op) == is_float)
				return true;
			continue;
		case VD_OP_ADD:
		case VD_OP_SUB:
		case VD_OP_MUL:
			if (!is_float && insn->rs2 == load->rd)
				return false;
			break;
		case VD_OP_LB:
		case VD_OP_LH:
		case VD_OP_LW:
		case VD_OP_LD:
		case VD_OP_LBU:
		case VD_OP_LHU:
		case VD_OP_LWU:
		case VD_OP_FLW:
		case VD_OP_FLD:
		case VD_OP_ADDI:
		case VD_OP_ADDIW:
		case VD_OP_SLLI:
		case VD_OP_SRLI:
		case VD_OP_AUIPC:
			break;
		default:
			return false;
		}
		if ((!is_float && insn->rs1 == load->rd) ||
		    (insn->rd == load->rd && is_float_access(insn->op) == is_float))
			return false;
	}
	return false;
}

static void check_scalar(struct vd_core *core, const struct vd_insn *insn,
			 struct vdavinci_access_record *record)
{
	const struct vd_window *window = vd_core_find_window(core, record->view.address);
	u8 *value = (u8 *)&core->f[insn->rs2];

	if (insn->op == VD_OP_FSW ||
	    (insn->op == VD_OP_FLW &&
	     !vd_window_access(window, record->view.address, sizeof(u32), false, &value)))
		record->flags = is_non_finite(value, VDAVINCI_TYPE_F32);
}

static noinline bool record_scalar(struct vd_core *core, const struct vd_insn *insn, u64 address,
				   u32 size, bool write)
{
	struct vd_watch *watch = core->watch;
	u32 reg = (write ? insn->rs2 : insn->rd) % FLOAT_REGISTERS +
		  is_float_access(insn->op) * FLOAT_REGISTERS;
	bool moves = write ? watch->moving >> reg & 1 : is_only_moved(insn);
	u32 kind = write ? VDAVINCI_ACCESS_WRITE : VDAVINCI_ACCESS_READ;
	struct vdavinci_access_record *record;

	if (watch->count + SCALAR_RECORDS > VD_WATCH_RECORDS) {
		core->stop = VD_STOP_YIELD;
		return false;
	}
	if (moves) {
		kind = write ? VDAVINCI_ACCESS_STORE : VDAVINCI_ACCESS_LOAD;
		watch->moving = (watch->moving & ~(1ULL << reg)) | (u64)!write << reg;
	}
	if (is_local(address)) {
		u32 offset = local_offset(core, address, size);

		if (kind != VDAVINCI_ACCESS_WRITE)
			report_marks(core, offset, size);
		/* One report of a value is enough. */
		if (!moves)
			mark(watch, offset, size);
		if (kind == VDAVINCI_ACCESS_WRITE)
			return true;
	}
	record = &watch->records[watch->count++];
	*record = run_of(core, kind, address, size);
	record->reg = reg;
	record->pc = (insn - core->program->code) * sizeof(u32);
	if (watch->checks_values && !is_local(address))
		check_scalar(core, insn, record);
	return true;
}

bool vd_watch_scalar(struct vd_core *core, const struct vd_insn *insn, u64 address, u32 size,
		     bool write)
{
	struct vd_watch *watch = core->watch;
	u64 bytes = U64_MAX >> (64 - 8 * size), marks;
	u32 offset;

	core->budget -= SCALAR_COST;
	if (!is_local(address))
		return is_constant(address) || record_scalar(core, insn, address, size, write);

	/* The lines follow the marks, so there are always eight bytes. */
	offset = local_offset(core, address, size);
	marks = READ_AS(u64, watch->written + offset);
	if (write ? watch->moving : ~marks & bytes)
		return record_scalar(core, insn, address, size, write);
	if (~marks & bytes) {
		WRITE_AS(u64, watch->written + offset, marks | bytes);
		watch->lines[offset / LINE] = true;
		watch->lines[(offset + size - 1) / LINE] = true;
	}
	return true;
}
