// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "handle.h"

#include <stdlib.h>

#define INDEX_BITS 24
#define KIND_SHIFT 56

struct handle_slot {
	struct object *object;
	uint32_t generation;
	uint32_t next_free;
};

void *object_create(size_t size, void (*release)(struct object *object))
{
	struct object *object = calloc(1, size);

	if (object)
		*object = (struct object){ .references = 1, .release = release };
	return object;
}

void *object_get(void *object)
{
	atomic_fetch_add_explicit(&((struct object *)object)->references, 1, memory_order_relaxed);
	return object;
}

void object_put(void *object)
{
	struct object *counted = object;

	if (!counted ||
	    atomic_fetch_sub_explicit(&counted->references, 1, memory_order_acq_rel) > 1)
		return;
	if (counted->release)
		counted->release(counted);
	free(counted);
}

static struct handle_table *_Atomic descriptor_tables;

static bool grow(struct handle_table *table)
{
	uint32_t size = table->size ? 2 * table->size : 8;
	struct handle_slot *slots;

	slots = size <= 1U << INDEX_BITS ? reallocarray(table->slots, size, sizeof(*slots)) :
					   nullptr;
	if (!slots)
		return false;
	for (uint32_t i = table->size; i < size; i++)
		slots[i] = (struct handle_slot){ .next_free = i + 1 };
	if (!table->size && table->holds_descriptors)
		table->next_of_descriptors = atomic_exchange(&descriptor_tables, table);
	table->slots = slots;
	table->size = size;
	return true;
}

bool handle_publish(struct handle_table *table, struct object *object)
{
	bool room;

	pthread_mutex_lock(&table->lock);
	room = table->first_free < table->size || grow(table);
	if (room) {
		uint32_t index = table->first_free;
		struct handle_slot *slot = &table->slots[index];

		table->first_free = slot->next_free;
		slot->object = object_get(object);
		object->handle = (void *)((uintptr_t)table->kind << KIND_SHIFT |
					  (uintptr_t)++slot->generation << INDEX_BITS | index);
	}
	pthread_mutex_unlock(&table->lock);
	return room;
}

static struct handle_slot *slot_of(struct handle_table *table, const void *handle)
{
	uint32_t index = (uintptr_t)handle & ((1U << INDEX_BITS) - 1);

	if (index >= table->size || !table->slots[index].object ||
	    table->slots[index].object->handle != handle)
		return nullptr;
	return &table->slots[index];
}

void *handle_find(struct handle_table *table, const void *handle)
{
	struct handle_slot *slot;
	void *object;

	pthread_mutex_lock(&table->lock);
	slot = slot_of(table, handle);
	object = slot ? object_get(slot->object) : nullptr;
	pthread_mutex_unlock(&table->lock);
	return object;
}

void *handle_retire(struct handle_table *table, const void *handle)
{
	struct handle_slot *slot;
	void *object = nullptr;

	pthread_mutex_lock(&table->lock);
	slot = slot_of(table, handle);
	if (slot) {
		object = slot->object;
		slot->object = nullptr;
		slot->next_free = table->first_free;
		table->first_free = slot - table->slots;
	}
	pthread_mutex_unlock(&table->lock);
	return object;
}

void *handle_next(struct handle_table *table, uint32_t *cursor)
{
	void *object = nullptr;

	pthread_mutex_lock(&table->lock);
	for (; !object && *cursor < table->size; ++*cursor) {
		if (table->slots[*cursor].object)
			object = object_get(table->slots[*cursor].object);
	}
	pthread_mutex_unlock(&table->lock);
	return object;
}

uint64_t descriptors_alive(void)
{
	uint64_t count = 0;

	for (struct handle_table *table = descriptor_tables; table;
	     table = table->next_of_descriptors) {
		for (uint32_t i = 0; i < table->size; i++)
			count += !!table->slots[i].object;
	}
	return count;
}
