// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A core's life outside the FPU guard: its memory, the start of a block, and cached bindings. */
#include "core.h"

#include "../client.h"
#include "tile.h"

#define MISS_COST 200

struct vd_core *vd_core_create(struct vd_client *client)
{
	const struct vd_config *config = client->device->config;
	size_t size = VD_CACHE_LINE + config->chip->local_size + sizeof(struct vd_scratch);
	struct vd_core *core;

	if (!vd_client_admit(client, size, false))
		return NULL;
	core = kvzalloc(sizeof(*core), VD_GFP);
	if (!core)
		return NULL;
	core->simd = config->simd;
	core->has_fma = vd_host_cpu_features() & VD_CPU_AVX2;
	for (u32 i = 0; i < ARRAY_SIZE(core->window_of); i++)
		core->window_of[i] = core->window;
	core->space = &client->space;
	core->local_size = config->chip->local_size;

	/* Zeroed, because a kernel can read what nothing wrote. */
	core->memory = kvzalloc(size, VD_GFP);
	if (!core->memory) {
		kvfree(core);
		return NULL;
	}
	core->local = (u8 *)ALIGN((unsigned long)core->memory, VD_CACHE_LINE);
	core->scratch = (struct vd_scratch *)(core->local + core->local_size);
	return core;
}

static void drop_bindings(struct vd_core *core)
{
	while (core->cached) {
		core->cached--;
		/* A register's guess may still lead here. */
		core->window[VD_OWN_WINDOWS + core->cached].size = 0;
		vd_binding_put(core->binding[core->cached]);
	}
	core->oldest = 0;
	/* Pairs with vd_core_holds_older(): whoever sees this also sees the memory freed. */
	smp_store_release(&core->generation, 0);
}

void vd_core_destroy(struct vd_core *core)
{
	drop_bindings(core);
	kvfree(core->watch_memory);
	kvfree(core->memory);
	kvfree(core);
}

void vd_core_start_block(struct vd_core *core, const struct vd_program *program,
			 const struct vdavinci_launch *launch, const void *args, u32 block)
{
	u32 stack_size = core->local_size - program->static_size;
	u32 args_room = ALIGN(launch->args_size, VDAVINCI_BIND_ALIGN);
	u8 *statics = core->local + stack_size;

	core->window[VD_LOCAL_WINDOW] = (struct vd_window){
		.start = VDAVINCI_STATIC_BASE - stack_size,
		.size = core->local_size,
		.memory = core->local,
		.writable = true,
	};
	core->window[VD_CONST_WINDOW] = (struct vd_window){
		.start = VDAVINCI_CONST_BASE,
		.size = program->constants_size,
		.memory = program->constants,
	};
	memcpy(statics - args_room, args, launch->args_size);
	if (program->static_size)
		memset(statics, 0, program->static_size);
	if (program->data_size)
		memcpy(statics, program->data, program->data_size);

	memset(core->x, 0, sizeof(core->x));
	memset(core->f, 0, sizeof(core->f));
	core->x[VD_RA] = VDAVINCI_RETURN_ADDRESS;
	core->x[VD_SP] = VDAVINCI_STATIC_BASE - args_room;
	core->x[VD_A0] = core->x[VD_SP];
	core->x[VD_GP] = launch->blocks;
	core->x[VD_TP] = block;
	core->program = program;
	core->pc = launch->entry / sizeof(u32);
	core->staged_b.k = 0;
	core->watch = NULL;
}

void vd_core_drop_stale(struct vd_core *core)
{
	if (vd_core_is_stale(core))
		drop_bindings(core);
}

bool vd_core_holds_older(const struct vd_core *core, u64 generation)
{
	u64 held = smp_load_acquire(&core->generation);

	return held && held < generation;
}

/* For the access that missed. False if it is a fault after all. */
static bool cache_binding(struct vd_core *core)
{
	struct vdavinci_fault *miss = &core->fault;
	struct vd_binding *binding;
	u32 slot;

	/* Before the lookup, so that an unbind just after it is noticed. */
	if (!core->generation)
		WRITE_ONCE(core->generation, READ_ONCE(core->space->generation));
	binding = vd_space_find(core->space, miss->address, miss->size);
	if (!binding)
		return false;
	if (!vd_window_holds(&binding->window, miss->address, miss->size)) {
		miss->kind = VDAVINCI_FAULT_BOUNDS;
		vd_binding_put(binding);
		return false;
	}

	if (core->cached < VD_CACHED_BINDINGS) {
		slot = core->cached++;
	} else {
		slot = core->oldest++ % VD_CACHED_BINDINGS;
		vd_binding_put(core->binding[slot]);
	}
	core->binding[slot] = binding;
	core->window[VD_OWN_WINDOWS + slot] = binding->window;
	return true;
}

const struct vd_window *vd_core_find_window(const struct vd_core *core, u64 address)
{
	for (u32 i = 0; i < VD_OWN_WINDOWS + core->cached; i++) {
		if (address - core->window[i].start < core->window[i].size)
			return &core->window[i];
	}
	return NULL;
}

bool vd_core_refuse(struct vd_core *core, u32 kind, u64 address, u64 size, bool write)
{
	core->fault = (struct vdavinci_fault){
		.kind = kind,
		.flags = write ? VDAVINCI_FAULT_WRITE : 0,
		.address = address,
		.size = size,
	};
	core->stop = kind == VDAVINCI_FAULT_UNMAPPED || kind == VDAVINCI_FAULT_BOUNDS ?
			     VD_STOP_MISS :
			     VD_STOP_FAULT;
	return false;
}

enum vd_stop vd_core_run_slice(struct vd_core *core)
{
	core->work = (struct vdavinci_counters){};
	memset(core->unit_ns, 0, sizeof(core->unit_ns));
	core->budget = VD_SLICE_BUDGET;

	do {
		/* The first time too: an unbind may lie between the worker's look and this task. */
		vd_core_drop_stale(core);
		core->stop = VD_STOP_NONE;
		kernel_fpu_begin();
		vd_scalar_run(core);
		kernel_fpu_end();

		if (core->stop != VD_STOP_MISS)
			return core->stop;
		if (!cache_binding(core))
			return VD_STOP_FAULT;
		core->budget -= MISS_COST;
	} while (core->budget > 0);
	return VD_STOP_YIELD;
}

struct vdavinci_fault vd_core_fault(const struct vd_core *core)
{
	const struct vd_insn *insn = &core->program->code[core->pc];
	struct vdavinci_fault fault = core->fault;

	fault.pc = VDAVINCI_CODE_BASE + core->pc * sizeof(u32);
	fault.return_address = core->x[VD_RA];
	if (insn->op == VD_OP_TILE && vd_tile_unit(insn) <= VDAVINCI_UNIT_CUBE)
		fault.unit = vd_tile_unit(insn);
	return fault;
}
