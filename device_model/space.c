// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A client's device address space. */
#include "space.h"

#include "buffer.h"
#include "client.h"
#include "uapi/vdavinci_isa.h"

void vd_space_init(struct vd_space *space)
{
	mutex_init(&space->lock);
	mt_init(&space->bindings);
	space->count = 0;
	space->joined = 0;
	space->generation = 1;
}

static struct vd_client *client_of(struct vd_space *space)
{
	return container_of(space, struct vd_client, space);
}

static void link_to_buffer(struct vd_binding *binding)
{
	struct vd_buffer *buffer = binding->buffer;

	mutex_lock(&buffer->lock);
	binding->next = buffer->bindings;
	binding->link = &buffer->bindings;
	if (binding->next)
		binding->next->link = &binding->next;
	buffer->bindings = binding;
	mutex_unlock(&buffer->lock);
}

static void unlink_and_put(struct vd_binding *binding)
{
	mutex_lock(&binding->buffer->lock);
	*binding->link = binding->next;
	if (binding->next)
		binding->next->link = binding->link;
	mutex_unlock(&binding->buffer->lock);
	vd_binding_put(binding);
}

void vd_space_fini(struct vd_space *space)
{
	struct vd_binding *binding;
	unsigned long address = 0;

	while ((binding = mt_find(&space->bindings, &address, ULONG_MAX))) {
		vd_run_drop(space, binding->run);
		unlink_and_put(binding);
		cond_resched();
	}
	mtree_destroy(&space->bindings);
	mutex_destroy(&space->lock);
}

static void binding_release(struct kref *ref)
{
	struct vd_binding *binding = container_of(ref, struct vd_binding, ref);

	if (!binding->buffer) {
		vd_run_free(container_of(binding, struct vd_run, whole));
		return;
	}
	vd_host_buffer_put(binding->buffer);
	kfree(binding);
}

void vd_binding_put(struct vd_binding *binding)
{
	kref_put(&binding->ref, binding_release);
}

static void invalidate_and_unlock(struct vd_space *space)
{
	WRITE_ONCE(space->generation, space->generation + 1);
	mutex_unlock(&space->lock);
	vd_workers_drop_stale(client_of(space));
}

static struct vd_binding *widest(struct vd_binding *binding)
{
	return binding->run ? &binding->run->whole : binding;
}

struct vd_binding *vd_space_find(struct vd_space *space, u64 address, u64 size)
{
	struct vd_binding *binding;
	bool joined = false;

	mutex_lock(&space->lock);
	binding = mtree_load(&space->bindings, address);
	if (binding) {
		if (!vd_window_holds(&widest(binding)->window, address, size))
			joined = vd_run_create(space, binding);
		binding = widest(binding);
		kref_get(&binding->ref);
	}
	if (joined)
		invalidate_and_unlock(space);
	else
		mutex_unlock(&space->lock);
	return binding;
}

void vd_space_drop_runs(struct vd_space *space)
{
	struct vd_binding *binding;
	unsigned long address = 0;

	mutex_lock(&space->lock);
	while (space->joined && (binding = mt_find(&space->bindings, &address, ULONG_MAX)))
		vd_run_drop(space, binding->run);
	invalidate_and_unlock(space);
}

void vd_space_signal(struct vd_space *space, u64 address)
{
	struct vd_binding *binding;
	const u8 *word;

	mutex_lock(&space->lock);
	binding = mtree_load(&space->bindings, address);
	if (binding)
		kref_get(&binding->ref);
	mutex_unlock(&space->lock);
	if (!binding)
		return;

	word = binding->window.memory + (address - binding->window.start);
	mutex_lock(&binding->buffer->lock);
	for (struct vd_binding *alias = binding->buffer->bindings; alias; alias = alias->next) {
		u64 offset = word - alias->window.memory;

		if (offset < alias->window.size)
			vd_scheduler_signal(&alias->client->scheduler,
					    alias->window.start + offset);
		cond_resched();
	}
	mutex_unlock(&binding->buffer->lock);
	vd_binding_put(binding);
}

u32 vd_space_pin(struct vd_space *space, u64 address, u64 size, bool write, struct vd_range *range)
{
	u32 fault;

	range->binding = vd_space_find(space, address, size);
	if (!range->binding)
		return VDAVINCI_FAULT_UNMAPPED;
	fault = vd_window_access(&range->binding->window, address, size, write, &range->memory);
	if (fault)
		vd_binding_put(range->binding);
	return fault;
}

static bool fits(u64 start, u64 size, u64 limit)
{
	return start <= limit && size <= limit - start;
}

static int insert(struct vd_space *space, struct vd_binding *binding)
{
	const struct vd_window *window = &binding->window;
	int err = -ENOSPC;

	mutex_lock(&space->lock);
	if (space->count < VDAVINCI_MAX_BINDINGS)
		err = mtree_insert_range(&space->bindings, window->start,
					 window->start + window->size - 1, binding,
					 GFP_KERNEL_ACCOUNT);
	if (!err)
		space->count++;
	mutex_unlock(&space->lock);
	return err;
}

int vd_space_bind(struct vd_client *client, const struct vdavinci_bind *request)
{
	struct vd_binding *binding;
	struct vd_buffer *buffer;
	int err;

	if (request->flags & ~VDAVINCI_BIND_READ_ONLY || !request->address || !request->size ||
	    (request->address | request->offset) % VDAVINCI_BIND_ALIGN ||
	    !fits(request->address, request->size, VDAVINCI_ADDRESS_LIMIT))
		return -EINVAL;

	buffer = vd_host_handle_lookup(client, request->handle);
	if (!buffer)
		return -ENOENT;
	if (!fits(request->offset, request->size, buffer->size)) {
		err = -EINVAL;
		goto put_buffer;
	}
	binding = kzalloc(sizeof(*binding), VD_GFP);
	if (!binding) {
		err = -ENOMEM;
		goto put_buffer;
	}

	kref_init(&binding->ref);
	binding->buffer = buffer;
	binding->client = client;
	binding->window = (struct vd_window){
		.start = request->address,
		.size = request->size,
		.memory = buffer->memory + request->offset,
		.writable = !(request->flags & VDAVINCI_BIND_READ_ONLY) &&
			    !(buffer->flags & VDAVINCI_BUFFER_READ_ONLY),
	};
	link_to_buffer(binding);
	err = insert(&client->space, binding);
	if (err)
		unlink_and_put(binding);
	return err;

put_buffer:
	vd_host_buffer_put(buffer);
	return err;
}

int vd_space_unbind(struct vd_client *client, const struct vdavinci_unbind *request)
{
	struct vd_space *space = &client->space;
	struct vd_binding *binding;

	mutex_lock(&space->lock);
	binding = mtree_load(&space->bindings, request->address);
	if (!binding || binding->window.start != request->address) {
		mutex_unlock(&space->lock);
		return -ENOENT;
	}
	/* The tree may need a node to record the hole. If it gets none, the binding stays. */
	if (!mtree_erase(&space->bindings, request->address)) {
		mutex_unlock(&space->lock);
		return -ENOMEM;
	}
	space->count--;
	vd_run_drop(space, binding->run);
	invalidate_and_unlock(space);
	unlink_and_put(binding);
	return 0;
}
