// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Streams that write, or wait for, a word of the program's memory. */
#include "copy.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "step.h"

/* Kernels, copies and other processes may write the word, so the host polls it, as a card does. */
struct value_wait {
	struct step step;
	const void *address;
	uint64_t value;
	uint32_t condition;
};

static aclError check_word(const struct stream *stream, const void *devAddr)
{
	LOCATION location = {};

	TRY(region_locate("devAddr", devAddr, sizeof(uint64_t), &location));
	if ((uintptr_t)devAddr % sizeof(uint64_t))
		return FAIL(ACL_ERROR_RT_ADDR_UNALIGNED, "Align it to 8 bytes.", "devAddr is %p",
			    devAddr);
	if (!location_is_on(&location, stream->context->device))
		return region_fail("devAddr", devAddr, stream->context->device,
				   "Pass memory that the stream's device reaches.");
	return ACL_SUCCESS;
}

aclError aclrtValueWrite(void *devAddr, uint64_t value, uint32_t flag, aclrtStream stream)
{
	struct vdavinci_semaphore task = semaphore_task(VDAVINCI_TASK_SIGNAL, 0, devAddr, value);

	ENTER();
	REQUIRE_FLAGS(flag, 0);
	USE_STREAM(target, stream);

	TRY(check_word(target, devAddr));
	return stream_submit(target, &task.task, nullptr, 0);
}

static bool has_value(struct job *job)
{
	const struct value_wait *wait = (struct value_wait *)job->step;
	uint64_t word;

	if (copy_now(&(struct copy){ &word, wait->address, sizeof(word), 1, .polls = true })) {
		job_fail(job, ACL_ERROR_RT_TS_ERROR);
		return true;
	}
	switch (wait->condition) {
	case ACL_STREAM_WAIT_VALUE_GEQ:
		return word >= wait->value;
	case ACL_STREAM_WAIT_VALUE_EQ:
		return word == wait->value;
	case ACL_STREAM_WAIT_VALUE_AND:
		return word & wait->value;
	default:
		return ~(word | wait->value);
	}
}

static bool is_met(struct job *job)
{
	bool met = has_value(job);

	SANITIZE(value_wait, job->stream, ((struct value_wait *)job->step)->address, met);
	return met;
}

static void poll_word(struct job *job)
{
	job_poll(job, is_met);
}

aclError aclrtValueWait(void *devAddr, uint64_t value, uint32_t flag, aclrtStream stream)
{
	ENTER();
	REQUIRE_ENUM(flag, ACL_STREAM_WAIT_VALUE_NOR);
	USE_STREAM(target, stream);
	TRY(check_word(target, devAddr));
	HELD struct value_wait *wait =
		step_create(sizeof(*wait), __func__, true, poll_word, nullptr);

	if (wait)
		*wait = (struct value_wait){ wait->step, devAddr, value, flag };
	return step_perform(target, wait);
}
