// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "accesses.h"

#include "history.h"
#include "libruntime/aclrt/trace.h"
#include "order.h"
#include "uapi/vdavinci_isa.h"
#include "values.h"

#define TRACE_CAPACITY (1 << 15)
/* Holds the largest stack below its middle, and the largest static variables above. */
#define LOCAL_SPAN (1ULL << 23)
#define REGISTERS 64

/* The block that a worker is running. */
struct worker {
	uint16_t block;
	bool has_read_non_finite;
	uint64_t stack_end; /* as the sanitizer sees it; 0 once its stack is marked as unwritten */
	struct operand source; /* of a copy */
	struct access source_access;
	struct held {
		uint8_t unwritten_bytes;
		uint64_t from;
	} registers[REGISTERS];
};

static struct trace traces[VDAVINCI_MAX_DEVICES];
static struct worker workers[VDAVINCI_MAX_WORKERS];

/* What is being checked. */
static struct trace *trace;
static struct actor actor;
static const struct clock *known;
static uint64_t launch_number;
static LIST(struct allocation *) touched;

static void report_unwritten(const struct access *access, uint64_t address, bool reaches_host)
{
	const struct allocation *allocation = allocation_at(address);
	struct access shown = *access;

	if (shown.box.start >= DEVICE_ADDRESS_LIMIT) {
		shown.box.start =
			shown.box.start % LOCAL_SPAN + VDAVINCI_STATIC_BASE - LOCAL_SPAN / 2;
		shown.box.end = shown.box.start + (access->box.end - access->box.start);
	}
	report(
		&(struct finding){
			FINDING_UNINITIALIZED,
			{ party_of(&actor, &shown) },
			allocation ? &allocation->birth : nullptr,
			address,
			"write it first, or leave those bytes out: on a card they hold whatever was there before." },
		"%s memory that nothing wrote %s",
		address < DEVICE_ADDRESS_LIMIT ? "device" : "local",
		reaches_host ? "reaches the host" : "is computed on");
}

static void require_written(const struct access *access, bool reaches_host)
{
	uint64_t address = values_find_unwritten(&access->box);

	if (address != NOWHERE)
		report_unwritten(access, address, reaches_host);
}

/* Returns whether it is in memory that the host reads, which may be pageable. */
static bool touch(const struct access *access)
{
	struct allocation *allocation;

	if (access->box.start >= DEVICE_ADDRESS_LIMIT)
		return false;
	allocation = allocation_at(access->box.start);
	if (!allocation)
		return true;
	allocation_check(allocation, &actor, access);
	for (struct allocation *each = allocation; each;
	     each = each->kind == MEMORY_MAPPED && each->end < access->box.end ?
			    allocation_at(each->end) :
			    nullptr) {
		if (!each->current.accesses.count)
			APPEND(touched) = each;
		footprint_add(&each->current, access);
	}
	return is_on_host(allocation);
}

static void finish(bool keeps)
{
	FOR_EACH_IN(each, touched) {
		struct allocation *allocation = *each;

		allocation->current.actor = actor;
		check_blocks(allocation, &allocation->current);
		history_add(allocation, &allocation->current, known, keeps);
	}
	touched.count = 0;
}

static void copy(const struct operand *to, const struct access *write, const struct operand *from,
		 const struct access *read)
{
	if (touch(write))
		require_written(read, true);
	else
		values_copy(to, from);
}

void sanitize_copy(const struct copy *request)
{
	const struct site *site = site_of_call();
	struct operand to = { (uintptr_t)request->dst,
			      { 0, (int64_t)request->dst_pitch, 1 },
			      { 1, request->height, request->width },
			      1 },
		       from = to;
	struct access write = { box_of(&to), .writes = true }, read;
	bool keeps;

	from.address = (uintptr_t)request->src;
	from.stride[1] = (int64_t)request->src_pitch;
	read = (struct access){ box_of(&from) };
	GUARD(&sanitizer_lock);
	/* All that is queued later comes after it, so it matters only to tasks that are held up. */
	keeps = has_pending_tasks();
	actor = (struct actor){ site, host_moment(keeps) };
	known = host_clock();
	forget_signals(write.box.start, write.box.end - write.box.start);
	if (request->fills || touch(&read)) {
		if (!touch(&write))
			values_write(&write.box);
	} else {
		copy(&to, &write, &from, &read);
	}
	finish(keeps);
}

static uint64_t local_base(const struct worker *worker)
{
	return DEVICE_ADDRESS_LIMIT + (worker - workers) * LOCAL_SPAN;
}

static uint64_t as_seen(const struct worker *worker, uint64_t address)
{
	return local_base(worker) + (address - VDAVINCI_STATIC_BASE + LOCAL_SPAN / 2) % LOCAL_SPAN;
}

static void begin_block(struct worker *worker, const struct vdavinci_access_record *record)
{
	/* A graph's or a model's launches are one task. */
	if (record->launch.number != launch_number)
		finish(true);
	launch_number = record->launch.number;
	actor.label = record->launch.label;
	actor.program = record->launch.program;
	actor.entry = record->launch.entry;
	worker->block = record->launch.block;
	worker->has_read_non_finite = false;
	worker->stack_end = as_seen(worker, record->launch.stack_end);
}

static struct operand operand_of(struct worker *worker, const struct vdavinci_access_record *record)
{
	struct operand operand = { record->view.address, .size = record->view.size };

	for (size_t i = 0; i < BOX_AXES; i++) {
		operand.stride[i] = record->view.stride[i];
		operand.shape[i] = record->view.shape[i];
	}
	if (operand.address < VDAVINCI_CODE_BASE)
		return operand;
	/* Only now, because most blocks have no record of their local memory. */
	if (worker->stack_end) {
		values_set(worker->stack_end, local_base(worker) + LOCAL_SPAN - worker->stack_end,
			   true);
		values_set(local_base(worker), worker->stack_end - local_base(worker), false);
		worker->stack_end = 0;
	}
	operand.address = as_seen(worker, operand.address);
	return operand;
}

static void note_non_finite(struct worker *worker, const struct access *access)
{
	static bool has_been_found;
	const struct allocation *allocation = allocation_at(access->box.start);

	worker->has_read_non_finite |= !access->writes;
	if (worker->has_read_non_finite || has_been_found)
		return;
	has_been_found = report(
		&(struct finding){
			FINDING_NAN,
			{ party_of(&actor, access) },
			allocation ? &allocation->birth : nullptr,
			access->box.start,
			"look for a division by zero, a logarithm or root of a negative number, or a type that is too narrow." },
		"a NaN or an infinity is made from finite inputs");
}

static void store(const struct access *access, const struct held *held)
{
	if (!touch(access))
		values_store(access->box.start, access->box.run, held->unwritten_bytes);
	else if (held->unwritten_bytes & ((1U << access->box.run) - 1))
		report_unwritten(access, held->from + __builtin_ctz(held->unwritten_bytes), true);
}

static void check_record(struct worker *worker, const struct vdavinci_access_record *record)
{
	const struct operand operand = operand_of(worker, record);
	const uint32_t writers = 1 << VDAVINCI_ACCESS_WRITE | 1 << VDAVINCI_ACCESS_COPY_TO |
				 1 << VDAVINCI_ACCESS_STORE | 1 << VDAVINCI_ACCESS_BAD_WRITE;
	const struct access access = { box_of(&operand), record->pc, record->view.return_offset,
				       worker->block, writers >> record->kind & 1 };
	struct held *held = &worker->registers[record->reg % REGISTERS];

	if (record->flags & VDAVINCI_ACCESS_NON_FINITE)
		note_non_finite(worker, &access);
	switch ((enum vdavinci_access_kind)record->kind) {
	case VDAVINCI_ACCESS_READ:
		if (!touch(&access))
			require_written(&access, false);
		break;
	case VDAVINCI_ACCESS_WRITE:
		if (!touch(&access))
			values_write(&access.box);
		break;
	case VDAVINCI_ACCESS_COPY_FROM:
		worker->source = operand;
		worker->source_access = access;
		[[fallthrough]];
	case VDAVINCI_ACCESS_PEEK:
		touch(&access);
		break;
	case VDAVINCI_ACCESS_COPY_TO:
		copy(&operand, &access, &worker->source, &worker->source_access);
		break;
	case VDAVINCI_ACCESS_LOAD:
		touch(&access);
		*held = (struct held){ values_load(operand.address, operand.size),
				       operand.address };
		break;
	case VDAVINCI_ACCESS_STORE:
		store(&access, held);
		break;
	case VDAVINCI_ACCESS_BAD_READ:
	case VDAVINCI_ACCESS_BAD_WRITE:
		report_stray_access(&actor, &access);
		break;
	case VDAVINCI_ACCESS_BLOCK:
		break;
	}
}

void accesses_begin(struct device *device, struct actor task, const struct clock *clock)
{
	int err = 0;

	trace = &traces[device->id];
	if (!trace->device)
		err = trace_start(trace, device, VDAVINCI_TRACE_ACCESSES,
				  sizeof(struct vdavinci_access_record), TRACE_CAPACITY,
				  settings.finds_nans ? VDAVINCI_TRACE_VALUES : 0);
	/* On a device that is lost, nothing runs. */
	if (err && err != -ENOLINK)
		sanitizer_fail("device %u cannot trace its accesses: %s", device->id,
			       strerror(-err));
	actor = task;
	known = clock;
}

void accesses_collect(void)
{
	const struct vdavinci_access_record *record;

	while (trace->device && (record = trace_next(trace))) {
		struct worker *worker = &workers[record->worker % VDAVINCI_MAX_WORKERS];

		if (record->kind == VDAVINCI_ACCESS_BLOCK)
			begin_block(worker, record);
		else
			check_record(worker, record);
	}
	if (trace->device && trace_dropped(trace))
		sanitizer_fail("device %u had no memory to trace a block's accesses",
			       trace->device->id);
}

void accesses_end(void)
{
	accesses_collect();
	finish(true);
}

void sanitize_device_closed(const struct device *device)
{
	GUARD(&sanitizer_lock);
	trace_stop(&traces[device->id]);
}
