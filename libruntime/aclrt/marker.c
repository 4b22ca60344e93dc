// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "marker.h"

#include "queue.h"
#include "region.h"

#define WORDS_PER_MARKER 2
#define PAGE_MARKERS 1024

/* Words are handed out once, so a late signal can never release the wrong waiter. */
struct marker_page {
	struct object object;
	uint64_t *words;
	uint32_t used;
};

static pthread_mutex_t pages_lock = PTHREAD_MUTEX_INITIALIZER;
static struct marker_page *current_pages[VDAVINCI_MAX_DEVICES];

static void page_release(struct object *object)
{
	region_destroy(((struct marker_page *)object)->words, KIND(MEMORY_INTERNAL), nullptr);
}

static aclError take_word(struct device *device, struct marker *marker)
{
	struct marker_page **current = &current_pages[device->id];

	GUARD(&pages_lock);
	if (!*current || (*current)->used == PAGE_MARKERS) {
		HELD struct marker_page *page = object_create(sizeof(*page), page_release);

		if (!page)
			return FAIL_NO_HOST_MEMORY();
		TRY(region_allocate(device, MEMORY_INTERNAL,
				    sizeof(uint64_t[PAGE_MARKERS][WORDS_PER_MARKER]), 0,
				    (void **)&page->words));
		object_put(*current);
		*current = object_get(page);
	}
	marker->page = object_get(*current);
	marker->word = (*current)->words + (size_t)(*current)->used++ * WORDS_PER_MARKER;
	return ACL_SUCCESS;
}

static void marker_release(struct object *object)
{
	struct marker *marker = (struct marker *)object;

	pthread_mutex_destroy(&marker->lock);
	object_put(marker->page);
}

aclError marker_create(struct device *device, struct marker **marker)
{
	HELD struct marker *created = object_create(sizeof(*created), marker_release);

	if (!created)
		return FAIL_NO_HOST_MEMORY();
	pthread_mutex_init(&created->lock, nullptr);
	TRY(take_word(device, created));
	*marker = object_get(created);
	return ACL_SUCCESS;
}

void markers_release(struct device *device)
{
	GUARD(&pages_lock);
	object_put(current_pages[device->id]);
	current_pages[device->id] = nullptr;
}

static aclError push(struct marker *marker, struct stream *stream, uint16_t type, uint64_t value,
		     uint16_t flags)
{
	struct vdavinci_semaphore task = semaphore_task(type, flags, marker->word, value);

	return stream_push(stream, &task.task, marker);
}

aclError marker_signal(struct marker *marker, struct stream *stream, uint64_t value, uint16_t flags)
{
	TRY(push(marker, stream, VDAVINCI_TASK_SIGNAL, value, flags));
	GUARD(&marker->lock);
	marker->source = stream->object.handle;
	marker->position = stream->ring.tail;
	return ACL_SUCCESS;
}

aclError marker_await(struct marker *marker, struct stream *stream, uint64_t value)
{
	return push(marker, stream, VDAVINCI_TASK_WAIT, value, 0);
}

struct stream *marker_source(struct marker *marker, uint64_t *position)
{
	GUARD(&marker->lock);
	*position = marker->position;
	return handle_find(&streams, marker->source);
}

bool marker_is_pending(struct marker *marker)
{
	uint64_t position;
	HELD struct stream *source = marker_source(marker, &position);

	return source && !stream_passed(source, position);
}

struct marker *marker_awaited_by(struct stream *stream)
{
	uint64_t end = ring_completed(&stream->ring) + sizeof(struct vdavinci_semaphore);
	const struct hold *hold;

	GUARD(&stream->lock);
	STAILQ_FOREACH(hold, &stream->holds, link) {
		if (hold->end >= end)
			return hold->end == end && hold->waits ? object_get(hold->object) : nullptr;
	}
	return nullptr;
}

bool marker_is_ahead(struct stream *stream, aclrtEvent event)
{
	const struct hold *hold;

	GUARD(&stream->lock);
	STAILQ_FOREACH(hold, &stream->holds, link) {
		if (hold->waits && ((struct marker *)hold->object)->event == event &&
		    !stream_passed(stream, hold->end))
			return true;
	}
	return false;
}

bool marker_stalls(struct stream *stream)
{
	HELD struct stream *waiter = object_get(stream);

	/* A chain with more links than there are streams is a circle. */
	for (uint32_t links = 0; links < stream->context->device->info.max_streams; links++) {
		HELD struct marker *marker = marker_awaited_by(waiter);
		uint64_t position;

		if (!marker || !marker->event)
			return marker && marker->is_left_to_program;
		object_put(waiter);
		waiter = marker_source(marker, &position);
		/* If it has been signalled, its waiter has only yet to wake. */
		if (!waiter || stream_passed(waiter, position))
			return !__atomic_load_n(marker->word, __ATOMIC_ACQUIRE);
	}
	return true;
}
