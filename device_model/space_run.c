// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Runs: bindings that lie end to end, mapped once more so that one operand can span them. */
#include "buffer.h"
#include "client.h"

/* Of the page tables that map it, which are charged to nobody. */
#define BYTES_PER_TABLE_BYTE 512

static bool is_joinable(const struct vd_binding *binding)
{
	u64 bits;

	if (!binding || !(binding->buffer->flags & VDAVINCI_BUFFER_BLOCK))
		return false;
	bits = binding->window.start | binding->window.size | (unsigned long)binding->window.memory;
	return binding->window.writable && PAGE_ALIGN(bits) == bits;
}

static struct vd_binding *joinable_at(struct vd_space *space, u64 address)
{
	struct vd_binding *binding = mtree_load(&space->bindings, address);

	cond_resched();
	return is_joinable(binding) ? binding : NULL;
}

void vd_run_free(struct vd_run *run)
{
	if (run->whole.window.memory)
		vd_host_run_unmap(run);
	for (u32 i = 0; i < run->count; i++)
		vd_binding_put(run->parts[i]);
	kvfree(run);
}

void vd_run_drop(struct vd_space *space, struct vd_run *run)
{
	if (!run)
		return;
	for (u32 i = 0; i < run->count; i++)
		run->parts[i]->run = NULL;
	space->joined -= run->whole.window.size;
	vd_binding_put(&run->whole);
}

static struct vd_run *gather(struct vd_space *space, u64 start, u64 end, u32 count)
{
	struct vd_run *run = kvzalloc(sizeof(*run) + count * sizeof(struct vd_binding *), VD_GFP);

	if (!run)
		return NULL;
	kref_init(&run->whole.ref);
	run->whole.window = (struct vd_window){ start, end - start, NULL, true };
	for (; run->count < count; run->count++) {
		struct vd_binding *part = joinable_at(space, start);

		kref_get(&part->ref);
		run->parts[run->count] = part;
		start += part->window.size;
	}
	if (vd_host_run_map(run))
		return run;
	vd_run_free(run);
	return NULL;
}

bool vd_run_create(struct vd_space *space, struct vd_binding *part)
{
	struct vd_client *client = part->client;
	u64 start = part->window.start, end, replaced = 0;
	u32 known = part->run ? part->run->count : 1, count = 0;
	struct vd_run *run;

	if (!is_joinable(part))
		return false;
	while ((part = joinable_at(space, start - 1)))
		start = part->window.start;
	for (end = start; (part = joinable_at(space, end)); end += part->window.size) {
		count++;
		replaced += part->run ? part->window.size : 0;
	}

	/* One block can be bound many times, so only this bounds the page tables. */
	if (count == known ||
	    space->joined - replaced + (end - start) > client->device->config->memory_size ||
	    !vd_client_admit(client, (end - start) / BYTES_PER_TABLE_BYTE, false))
		return false;
	run = gather(space, start, end, count);
	if (!run)
		return false;

	for (u32 i = 0; i < count; i++) {
		vd_run_drop(space, run->parts[i]->run);
		run->parts[i]->run = run;
	}
	space->joined += end - start;
	return true;
}
