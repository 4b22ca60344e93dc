/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * One core, run on the fuzzer's thread. An access of unbound memory gets a binding of exactly its
 * size, and runs again. So ASan sees an instruction that touches a byte more than it has checked.
 */
#ifndef SELFTESTS_CORE_H
#define SELFTESTS_CORE_H

#include <sanitizer/asan_interface.h>

#include "device_model/core/watch.h"
#include "libruntime/backend/embedded/embedded.h"
#include "target.h"

#define MAX_SUPPLIED 12
#define MAX_SUPPLIED_SIZE (8UL << 20)

enum run_option { BASELINE = 1 << 0, WATCHED = 1 << 1, WITH_VALUES = 1 << 2, CONTENT_SHIFT = 3 };

static struct connection *client;
static struct vd_core *core;
static const struct vd_simd *levels[2];

static struct supplied {
	uint64_t address;
	uint8_t *pages;
} supplied[MAX_SUPPLIED];
static size_t supplied_count;

static inline void open_core(void)
{
	struct backend_problem problem;
	struct vd_refusal refusal;
	struct vd_config config;
	uint32_t count;

	INSIST(!embedded_backend.probe(&count, &problem) &&
	       !embedded_backend.open(0, &client, &problem));
	core = vd_core_create(embedded_client(client));
	INSIST(core &&
	       !vd_config_parse(&config, &(struct vd_settings){ .simd = "baseline" }, &refusal));
	levels[0] = core->simd;
	levels[BASELINE] = config.simd;
}

static inline uint32_t load_code(const void *code, size_t size)
{
	struct vdavinci_program_load load = {
		(uintptr_t)code,     (uintptr_t)code, (uintptr_t)code, size, size, size, size,
		VDAVINCI_ISA_VERSION
	};

	INSIST(!REQUEST(client, PROGRAM_LOAD, &load));
	return load.program;
}

/* Zeros, NaNs, small indices or noise. */
static inline void fill_supplied(uint8_t *bytes, size_t size, uint8_t options)
{
	uint8_t content = options >> CONTENT_SHIFT & 3;

	memset(bytes, content == 1 ? 0xff : 0, size);
	for (size_t i = 0; content > 1 && i < min(size, 4096UL); i += content == 2 ? 8 : 1)
		bytes[i] = content == 2 ? i % 3 : i * 0x9e3779b1 >> 13;
}

static inline bool supply(uint8_t options)
{
	size_t lead = core->fault.address % VDAVINCI_BIND_ALIGN, size = lead + core->fault.size;
	struct vdavinci_buffer_register buffer = { .size = ALIGN(size, 4096) };
	struct vdavinci_bind bind = { .address = core->fault.address - lead, .size = size };
	uint8_t *pages;
	int err;

	if (core->fault.kind != VDAVINCI_FAULT_UNMAPPED || core->fault.size > MAX_SUPPLIED_SIZE ||
	    supplied_count == MAX_SUPPLIED)
		return false;
	pages = aligned_alloc(4096, buffer.size);
	buffer.address = (uintptr_t)pages;
	INSIST(pages && !REQUEST(client, BUFFER_REGISTER, &buffer));
	bind.handle = buffer.handle;
	err = REQUEST(client, BIND, &bind);
	REQUEST(client, BUFFER_FREE, &(struct vdavinci_release){ buffer.handle });
	if (err) {
		free(pages);
		return false;
	}
	fill_supplied(pages, size, options);
	ASAN_POISON_MEMORY_REGION(pages + size, buffer.size - size);
	supplied[supplied_count++] = (struct supplied){ bind.address, pages };
	return true;
}

static inline void withdraw_supplies(void)
{
	for (size_t i = 0; i < supplied_count; i++)
		INSIST(!REQUEST(client, UNBIND, &(struct vdavinci_unbind){ supplied[i].address }));
	vd_core_drop_stale(core);
	while (supplied_count)
		free(supplied[--supplied_count].pages);
}

/* For at most @slices. The result's kind is NONE if there was no fault. */
static inline struct vdavinci_fault run_block(const struct vdavinci_launch *launch,
					      const void *args, uint8_t options, int slices)
{
	struct vd_program *program = vd_program_find(embedded_client(client), launch->program);
	struct vdavinci_fault fault = {};
	enum vd_stop stop = VD_STOP_NONE;

	core->simd = levels[options & BASELINE];
	vd_core_start_block(core, program, launch, args, 0);
	if (options & WATCHED)
		vd_watch_begin(core, 0, options & WITH_VALUES ? VDAVINCI_TRACE_VALUES : 0, launch,
			       0);
	while (stop != VD_STOP_DONE && !fault.kind && slices) {
		stop = vd_core_run_slice(core);
		if (stop != VD_STOP_FAULT)
			slices--;
		else if (!supply(options))
			fault = vd_core_fault(core);
		if (core->watch && fault.kind)
			vd_watch_fault(core);
		if (core->watch)
			vd_trace_accesses(embedded_client(client), core);
	}
	withdraw_supplies();
	vd_program_put(program);
	return fault;
}

#endif
