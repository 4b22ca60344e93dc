// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Races with the host, and waits that never end. */
#include <string.h>
#include <unistd.h>

#include "faulty.h"

static volatile float seen;

PROGRAM(refilled_during_upload, "host-race")
{
	BLAME(COPY(a, pinned, SIZE, first));
	wait_if_fixed(first);
	BLAME(pinned[7] = 1);
}

PROGRAM(refilled_by_the_c_library, "host-race")
{
	volatile size_t size = SIZE;

	BLAME(COPY(a, pinned, SIZE, first));
	wait_if_fixed(first);
	BLAME(memcpy(pinned, pageable, size));
}

PROGRAM(read_before_download, "host-race")
{
	BLAME(COPY(pinned, a, SIZE, first));
	wait_if_fixed(first);
	BLAME(seen = pinned[COUNT - 1]);
}

PROGRAM(sleeping_is_no_wait, "host-race")
{
	aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_NOT_READY;

	BLAME(COPY(pinned, a, SIZE, first));
	CHECK(aclrtRecordEvent(event, first));
	usleep(5000);
	while (is_fixed && !status)
		CHECK(aclrtQueryEventStatus(event, &status));
	BLAME(seen = *pinned);
}

PROGRAM(wrong_stream_synchronised, "host-race")
{
	BLAME(COPY(pinned, a, SIZE, first));
	CHECK(aclrtSynchronizeStream(is_fixed ? first : second));
	BLAME(seen = *pinned);
}

PROGRAM(earlier_event_synchronised, "host-race")
{
	COPY(pinned, a, SIZE / 2, first);
	CHECK(aclrtRecordEvent(event, first));
	BLAME(COPY(pinned + COUNT / 2, b, SIZE / 2, first));
	CHECK(aclrtSynchronizeEvent(event));
	BLAME(seen = pinned[COUNT / 2 - is_fixed]);
}

PROGRAM(unified_read_early, "host-race")
{
	float *unified;

	CHECK(aclextMallocUnified((void **)&unified, SIZE));
	BLAME(queue_add(unified, a, b, COUNT, first));
	wait_if_fixed(first);
	BLAME(seen = unified[3]);
	CHECK(aclrtSynchronizeStream(first));
	CHECK(aclrtFree(unified));
}

PROGRAM(blocking_download_overtakes, "host-race")
{
	BLAME(queue_add(c, a, b, COUNT, first));
	wait_if_fixed(first);
	BLAME(COPY_NOW(pageable, c, SIZE));
}

PROGRAM(blocking_upload_overtakes, "host-race")
{
	BLAME(queue_add(c, a, b, COUNT, first));
	wait_if_fixed(first);
	BLAME(COPY_NOW(a, pageable, SIZE));
}

PROGRAM(blocking_fill_overtakes, "host-race")
{
	BLAME(COPY(b, a, SIZE / 2, nullptr));
	BLAME(CHECK(aclrtMemset(a + COUNT / 2 - !is_fixed, 4, 0, 4)));
}

PROGRAM(streams_wait_for_each_other, "deadlock")
{
	FILL(a, SIZE, first);
	CHECK(aclrtSynchronizeStream(first));
	if (is_fixed)
		CHECK(aclrtValueWrite(a + 2, 1, 0, first));
	BLAME(CHECK(aclrtValueWait(a, 1, ACL_STREAM_WAIT_VALUE_GEQ, first)));
	if (!is_fixed)
		CHECK(aclrtValueWrite(a + 2, 1, 0, first));
	BLAME(CHECK(aclrtValueWait(a + 2, 1, ACL_STREAM_WAIT_VALUE_GEQ, second)));
	CHECK(aclrtValueWrite(a, 1, 0, second));
}

PROGRAM(stream_waits_for_itself, "deadlock")
{
	FILL(a, SIZE, first);
	order(first, second);
	BLAME(CHECK(aclrtValueWait(a, 1, ACL_STREAM_WAIT_VALUE_GEQ, first)));
	CHECK(aclrtValueWrite(a, 1, 0, is_fixed ? second : first));
}
