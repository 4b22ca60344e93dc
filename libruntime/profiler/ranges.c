// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The program's own marks and ranges. */
#include <acl/acl_prof.h>
#include <stdlib.h>
#include <string.h>

#include "profiler.h"
#include "recorder.h"

struct message {
	char text[256];
};

struct stamp {
	struct object object;
	struct message message;
};

struct range {
	struct range *outer;
	uint64_t start_ns;
	struct message message;
};

static struct handle_table stamps = HANDLE_TABLE('p');
static thread_local struct range *innermost;

static pthread_mutex_t ranges_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these, and the messages */
static struct range_map free_ranges;
static uint32_t latest_id;

void *aclprofCreateStamp(void)
{
	ENTER_OR_RETURN(nullptr);
	return create_handle(&stamps, sizeof(struct stamp), nullptr);
}

void aclprofDestroyStamp(void *stamp)
{
	ENTER_OR_RETURN();
	RETIRE(&stamps, stamp);
}

aclError aclprofSetStampTraceMessage(void *stamp, const char *msg, uint32_t msgLen)
{
	ENTER();
	REQUIRE(msg);
	USE_HANDLE(struct stamp, found, &stamps, stamp);
	REQUIRE_ENUM(msgLen, sizeof(found->message) - 1);
	GUARD(&ranges_lock);

	*(char *)mempcpy(found->message.text, msg, strnlen(msg, msgLen)) = '\0';
	return ACL_SUCCESS;
}

/* Not ENTER() in these: a span for the call itself would straddle the range's end. */
static aclError begin_range(const char *call, void *stamp, struct range **range)
{
	KEEP_OUTER_CALL;
	TRY(begin_call(call));
	USE_HANDLE(struct stamp, found, &stamps, stamp);
	*range = malloc(sizeof(**range));
	if (!*range)
		return FAIL_NO_HOST_MEMORY();
	GUARD(&ranges_lock);
	**range = (struct range){ innermost, monotonic_ns(), found->message };
	return ACL_SUCCESS;
}

static aclError end_range(const char *call, struct range *range, enum profile_record_type type,
			  uint32_t id)
{
	KEEP_OUTER_CALL;
	aclError refusal = begin_call(call);

	if (refusal) {
		free(range);
		return refusal;
	}
	if (!range)
		return FAIL(ACL_ERROR_INVALID_PARAM, "End each range once.",
			    "no such range is open");
	if (is_profiled(PROFILE_RANGES))
		recorder_add(
			(struct profile_record){
				.type = type, .start_ns = range->start_ns, monotonic_ns(), id },
			nullptr, range->message.text, nullptr);
	free(range);
	return ACL_SUCCESS;
}

aclError aclprofMark(void *stamp)
{
	struct range *range;

	TRY(begin_range(__func__, stamp, &range));
	return end_range(__func__, range, RECORD_MARK, 0);
}

aclError aclprofPush(void *stamp)
{
	struct range *range;

	TRY(begin_range(__func__, stamp, &range));
	innermost = range;
	return ACL_SUCCESS;
}

aclError aclprofPop(void)
{
	struct range *range = innermost;

	innermost = range ? range->outer : nullptr;
	return end_range(__func__, range, RECORD_NESTED_RANGE, 0);
}

aclError aclprofRangeStart(void *stamp, uint32_t *rangeId)
{
	struct range *range;

	ENTER();
	REQUIRE(rangeId);
	TRY(begin_range(__func__, stamp, &range));
	GUARD(&ranges_lock);

	*rangeId = ++latest_id;
	if (!range_map_insert(&free_ranges, *rangeId, *rangeId, range))
		return ACL_SUCCESS;
	free(range);
	return FAIL_NO_HOST_MEMORY();
}

aclError aclprofRangeStop(uint32_t rangeId)
{
	ENTER();
	GUARD(&ranges_lock);

	return end_range(__func__, range_map_erase(&free_ranges, rangeId), RECORD_FREE_RANGE,
			 rangeId);
}
