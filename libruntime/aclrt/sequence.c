// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What a library of collectives needs: work that it queues anew for each replay, and waits. */
#include <stdio.h>

#include "failure.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "queue.h"
#include "region.h"

struct sequence {
	struct action action;
	const aclextSequenceKind *kind;
	void *argument;
};

/* One queueing of it, which its stream holds. */
struct run {
	struct object object;
	struct sequence *sequence;
	struct stream *stream;
	uint64_t start;
};

static void run_release(struct object *object)
{
	const struct run *run = (struct run *)object;
	const struct sequence *sequence = run->sequence;
	const char *text = sequence->kind->check(sequence->argument, run->stream->object.handle);

	if (text) {
		struct failure failure = { ACL_ERROR_RT_FFTS_PLUS_TIMEOUT, run->start,
					   "Destroy the communicator, and mend that rank." };

		snprintf(failure.text, sizeof(failure.text), "%s failed: %s", sequence->action.name,
			 text);
		failure_add(run->stream, &failure);
	}
	object_put(run->sequence);
}

static aclError queue_sequence(struct action *action, struct stream *stream)
{
	HELD struct run *run = object_create(sizeof(*run), run_release);
	struct sequence *sequence = (struct sequence *)action;
	aclError result;

	if (!run)
		return FAIL_NO_HOST_MEMORY();
	run->sequence = object_get(sequence);
	run->stream = stream;
	run->start = stream->ring.tail - !!stream->ring.tail;
	ring_of_sequence = &stream->ring;
	result = sequence->kind->queue(sequence->argument, stream->object.handle);
	ring_of_sequence = nullptr;
	return stream_push(stream, nullptr, run) ?: result;
}

static void sequence_release(struct object *object)
{
	const struct sequence *sequence = (struct sequence *)object;

	sequence->kind->release(sequence->argument);
}

static aclError perform(struct sequence *sequence, aclrtStream stream)
{
	current_call = sequence->action.name;
	USE_STREAM(target, stream);

	return stream_perform(target, &sequence->action);
}

aclError aclextQueueSequence(const char *name, const aclextSequenceKind *kind, void *argument,
			     aclrtStream stream)
{
	ENTER();
	REQUIRE(name);
	REQUIRE(kind);
	if (!kind->queue || !kind->check || !kind->release)
		return FAIL_NULL("a function of kind");
	HELD struct sequence *sequence = object_create(sizeof(*sequence), sequence_release);

	if (!sequence) {
		kind->release(argument);
		return FAIL_NO_HOST_MEMORY();
	}
	sequence->action.name = name;
	sequence->action.queue = queue_sequence;
	sequence->kind = kind;
	sequence->argument = argument;
	return perform(sequence, stream);
}

static aclError submit_word(uint16_t type, uint16_t flags, const uint64_t *word, uint64_t value,
			    aclrtStream stream)
{
	struct vdavinci_semaphore task = semaphore_task(type, flags, word, value);

	USE_STREAM(target, stream);
	return stream_submit(target, &task.task, nullptr, 0);
}

aclError aclextStreamAwaitWord(const uint64_t *word, uint64_t value, aclrtStream stream)
{
	ENTER();
	return submit_word(VDAVINCI_TASK_WAIT, VDAVINCI_WAIT_POLL, word, value, stream);
}

aclError aclextStreamSignalWord(uint64_t *word, uint64_t value, aclrtStream stream)
{
	ENTER();
	return submit_word(VDAVINCI_TASK_SIGNAL, 0, word, value, stream);
}

/* These are called on a library's own thread, and are none of the program's calls. */
aclError aclextStreamWake(aclrtStream stream)
{
	KEEP_OUTER_CALL;
	TRY(begin_call(__func__));
	USE_HANDLE(struct stream, found, &streams, stream);

	SANITIZE(hurry);
	return stream_check(ring_doorbell(&found->ring));
}

aclError aclextStreamDiscard(aclrtStream stream)
{
	KEEP_OUTER_CALL;
	TRY(begin_call(__func__));
	USE_HANDLE(struct stream, found, &streams, stream);

	return stream_check(ring_discard(&found->ring, VDAVINCI_DISCARD_STREAM, 0));
}

aclError aclextCheckMemory(const char *argument, const void *ptr, size_t size)
{
	LOCATION location = {};

	ENTER();
	REQUIRE(argument);
	USE_CONTEXT(context);
	TRY(region_locate(argument, ptr, size, &location));
	if (location_is_on(&location, context->device))
		return ACL_SUCCESS;
	return region_fail(argument, ptr, context->device, "Pass memory that the device reaches.");
}
