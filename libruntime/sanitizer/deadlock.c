// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Streams that wait for each other. */
#include "order.h"

static bool signals(const struct timeline *timeline, uint64_t address)
{
	const struct task *task;

	STAILQ_FOREACH(task, &timeline->tasks, link) {
		if (task->type == VDAVINCI_TASK_SIGNAL && task->address == address)
			return true;
	}
	return false;
}

/* The blocked stream that has the signal which this one waits for; or NULL. */
static struct timeline *awaited_by(const struct timeline *timeline)
{
	struct timeline *found = nullptr;

	if (!is_blocked(timeline))
		return nullptr;
	FOR_EACH_IN(each, pending) {
		if (!signals(*each, timeline->polled ?: STAILQ_FIRST(&timeline->tasks)->address))
			continue;
		if (!is_blocked(*each))
			return nullptr;
		found = found && found != timeline ? found : *each;
	}
	return found;
}

const struct timeline *circle_behind(const struct timeline *timeline)
{
	/* A chain that is longer than there are streams has entered a circle. */
	for (size_t links = 0; timeline && links <= pending.count; links++)
		timeline = awaited_by(timeline);
	return timeline;
}

bool report_deadlock(const struct timeline *timeline)
{
	struct finding finding = {
		FINDING_DEADLOCK,
		.fix = "queue one of the records or writes in front of its stream's wait."
	};
	struct actor actors[MAX_PARTIES];
	const struct timeline *member;
	size_t count = 0;

	timeline = circle_behind(timeline);
	for (member = timeline; member && (!count || member != timeline);
	     member = awaited_by(member), count++) {
		if (count >= MAX_PARTIES)
			continue;
		actors[count] = (struct actor){ STAILQ_FIRST(&member->tasks)->site,
						.device = member->stream->context->device->id,
						.stream = member->stream->ring.id };
		finding.parties[count] = (struct party){ "wait", &actors[count] };
	}
	if (!member)
		return false;
	report(&finding,
	       count > 1 ? "%zu streams wait for each other for ever" :
			   "%zu stream waits for its own later work",
	       count);
	return true;
}
