// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "event_ipc.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "broker.h"
#include "event.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "step.h"

/* Records are numbered from 1. Streams may finish theirs out of order, so each has its own slot. */
#define SLOTS 511

struct shared_page {
	atomic_uint_least64_t latest;
	atomic_uint_least64_t
		done[SLOTS]; /* the highest record so far, of those that share the slot */
};

struct ipc_event {
	struct object object;
	int fd;
	struct shared_page *page;
	uint64_t ticket; /* 0 until it is exported; under its event's lock */
};

struct ipc_step {
	struct step step;
	struct ipc_event *event;
	uint64_t record;
};

static void ipc_event_release(struct object *object)
{
	struct ipc_event *event = (struct ipc_event *)object;

	if (event->page != MAP_FAILED)
		munmap(event->page, sizeof(*event->page));
	close(event->fd);
}

/* Takes over @fd. */
static aclError map(int fd, struct ipc_event **event)
{
	HELD struct ipc_event *created = object_create(sizeof(*created), ipc_event_release);

	if (!created) {
		close(fd);
		return FAIL_NO_HOST_MEMORY();
	}
	created->fd = fd;
	created->page =
		mmap(nullptr, sizeof(*created->page), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (created->page == MAP_FAILED)
		return FAIL_NO_HOST_MEMORY();
	*event = object_get(created);
	return ACL_SUCCESS;
}

aclError ipc_event_create(struct ipc_event **event)
{
	int fd = memfd_create("vdavinci-event", MFD_CLOEXEC);

	if (fd < 0)
		return fail_request("create the event", -errno);
	if (!posix_fallocate(fd, 0, sizeof(struct shared_page)))
		return map(fd, event);
	close(fd);
	return FAIL_NO_HOST_MEMORY();
}

void ipc_event_close(struct ipc_event *event)
{
	if (event)
		broker_withdraw_all(event);
	object_put(event);
}

static bool is_done(const struct ipc_event *event, uint64_t record)
{
	return event->page->done[record % SLOTS] >= record;
}

static void complete(const struct ipc_step *step)
{
	atomic_uint_least64_t *slot = &step->event->page->done[step->record % SLOTS];
	uint64_t seen = *slot;

	while (seen < step->record && !atomic_compare_exchange_weak(slot, &seen, step->record))
		continue;
}

static void complete_for_job(void *step)
{
	complete(step);
}

static void run_record(struct job *job)
{
	job_call(job, complete_for_job, job->step);
}

static void wait_release(struct object *object)
{
	object_put(((struct ipc_step *)object)->event);
}

/* A record that is discarded completes too, as any event's does. */
static void record_release(struct object *object)
{
	complete((struct ipc_step *)object);
	wait_release(object);
}

static bool is_awaited_done(struct job *job)
{
	const struct ipc_step *step = (struct ipc_step *)job->step;

	return is_done(step->event, step->record);
}

static bool is_job_done(struct job *job)
{
	if (!is_awaited_done(job))
		return false;
	SANITIZE(host_signal, job->stream);
	return true;
}

static void run_wait(struct job *job)
{
	job_poll(job, is_job_done);
}

static aclError perform(struct ipc_event *event, struct stream *stream, bool records)
{
	HELD struct ipc_step *step = nullptr;

	TRY(capture_check_stream(stream));
	step = step_create(sizeof(*step), current_call, true, records ? run_record : run_wait,
			   records ? record_release : wait_release);
	if (step) {
		step->event = object_get(event);
		step->record = records ? ++event->page->latest : event->page->latest;
	}
	return step_perform(stream, step);
}

aclError ipc_event_record(struct ipc_event *event, struct stream *stream)
{
	return perform(event, stream, true);
}

aclError ipc_event_await(struct ipc_event *event, struct stream *stream)
{
	return perform(event, stream, false);
}

bool ipc_event_is_pending(const struct ipc_event *event)
{
	return !is_done(event, event->page->latest);
}

aclError ipc_event_synchronize(const struct ipc_event *event, const struct deadline *deadline)
{
	uint64_t record = event->page->latest;

	for (uint32_t round = 0; !is_done(event, record); poll_pause(&round)) {
		if (monotonic_ns() >= deadline->ns)
			return deadline_fail(deadline);
	}
	return ACL_SUCCESS;
}

static aclError export(struct ipc_event *event)
{
	int fd = fcntl(event->fd, F_DUPFD_CLOEXEC, 0);

	return fd < 0 ? fail_request("export the event", -errno) :
			broker_offer(event, fd, &(struct offer){ OFFER_EVENT }, true,
				     &event->ticket);
}

aclError aclrtIpcGetEventHandle(aclrtEvent event, aclrtIpcEventHandle *handle)
{
	ENTER();
	REQUIRE(handle);
	USE_HANDLE(struct event, found, &events, event);

	if (!found->ipc)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Create it with ACL_EVENT_IPC.",
			    "event is not an IPC event");
	GUARD(&found->lock);
	if (!found->ipc->ticket)
		TRY(export(found->ipc));
	*handle = (aclrtIpcEventHandle){};
	memcpy(handle->reserved, &found->ipc->ticket, sizeof(found->ipc->ticket));
	return ACL_SUCCESS;
}

aclError aclrtIpcOpenEventHandle(aclrtIpcEventHandle handle, aclrtEvent *event)
{
	struct ipc_event *ipc;
	uint64_t ticket;
	int fd;

	ENTER();
	REQUIRE(event);
	USE_CONTEXT(context);

	memcpy(&ticket, handle.reserved, sizeof(ticket));
	TRY(broker_fetch("handle", ticket, &(struct offer){ OFFER_EVENT }, &fd));
	TRY(map(fd, &ipc));
	return event_create(context->device, ACL_EVENT_IPC, ipc, event);
}
