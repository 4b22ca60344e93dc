/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The handles that programs hold. A handle is a number, not a pointer, so one that is destroyed,
 * forged or of another kind is recognised. Objects are counted, and so survive a destroy that
 * races with their use. All of this is thread-safe.
 */
#ifndef HANDLE_H
#define HANDLE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

/* The first member of what a handle names. */
struct object {
	atomic_uint references;
	void *handle;
	void (*release)(struct object *object);
};

struct handle_table {
	pthread_mutex_t lock; /* guards the rest */
	char kind; /* tells this table's handles from the others' */
	bool holds_descriptors;
	struct handle_table *next_of_descriptors; /* once it has slots */
	struct handle_slot *slots;
	uint32_t size;
	uint32_t first_free; /* @size if there is none */
};

#define HANDLE_TABLE(letter) { .lock = PTHREAD_MUTEX_INITIALIZER, .kind = (letter) }
/* For small objects of the host, of which a leak is only counted. */
#define DESCRIPTOR_TABLE(letter) \
	{ .lock = PTHREAD_MUTEX_INITIALIZER, .kind = (letter), .holds_descriptors = true }

/* In this library's tables. */
uint64_t descriptors_alive(void);

/* A zeroed object with one reference, or NULL. The last put calls @release, and then frees it. */
void *object_create(size_t size, void (*release)(struct object *object));
void *object_get(void *object);
/* Takes NULL too. */
void object_put(void *object);

static inline void object_put_variable(void *variable)
{
	object_put(*(void **)variable);
}

/* For a local variable that holds a reference. */
#define HELD [[gnu::cleanup(object_put_variable)]]

/* The table takes a reference of its own. False without memory. */
bool handle_publish(struct handle_table *table, struct object *object);
/* Each returns a reference, or NULL. Of several calls of handle_retire(), one succeeds. */
void *handle_find(struct handle_table *table, const void *handle);
void *handle_retire(struct handle_table *table, const void *handle);
void *handle_next(struct handle_table *table, uint32_t *cursor);

/* @item is held for the body, however that is left. */
#define FOR_EACH_HANDLE(type, item, table)                                              \
	for (uint32_t item##_cursor = 0, item##_once = 1; item##_once; item##_once = 0) \
		for (HELD type *item = handle_next(table, &item##_cursor); item;        \
		     object_put(item), item = handle_next(table, &item##_cursor))

#endif
