// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A stream's faults and log records, kept until the process reads them. */
#include "report.h"

#include "client.h"
#include "stream.h"

void vd_reports_init(struct vd_reports *reports)
{
	mutex_init(&reports->lock);
}

void vd_reports_fini(struct vd_reports *reports)
{
	kvfree(reports->log);
	mutex_destroy(&reports->lock);
}

static void publish_and_unlock(struct vd_stream *stream)
{
	struct vd_reports *reports = &stream->reports;

	WRITE_ONCE(stream->status->reports,
		   (reports->fault_count ? VDAVINCI_REPORT_FAULT : 0) |
			   (reports->log_size || reports->dropped ? VDAVINCI_REPORT_LOG : 0) |
			   (reports->halted ? VDAVINCI_REPORT_HALTED : 0));
	mutex_unlock(&reports->lock);
}

void vd_report_fault(struct vd_stream *stream, const struct vdavinci_fault *fault)
{
	struct vd_reports *reports = &stream->reports;

	trace_vdavinci_fault(stream->client->device->index, stream->id, stream->head, fault->kind);
	mutex_lock(&reports->lock);
	if (!reports->fault_count) {
		reports->fault = *fault;
		reports->fault.position = stream->head;
		if (stream->call.binding)
			reports->fault.flags |= VDAVINCI_FAULT_IN_CALL;
	}
	if (reports->fault_count < U32_MAX)
		reports->fault_count++;
	publish_and_unlock(stream);
	vd_stream_failed(stream);
}

void vd_report_halted(struct vd_stream *stream)
{
	mutex_lock(&stream->reports.lock);
	stream->reports.halted = true;
	publish_and_unlock(stream);
}

void vd_report_log(struct vd_stream *stream, const void *record, u32 size)
{
	struct vd_reports *reports = &stream->reports;

	mutex_lock(&reports->lock);
	if (!reports->log && vd_client_admit(stream->client, VDAVINCI_LOG_SIZE, false))
		reports->log = kvmalloc(VDAVINCI_LOG_SIZE, VD_GFP);

	if (reports->log && sizeof(size) + size <= VDAVINCI_LOG_SIZE - reports->log_size) {
		memcpy(reports->log + reports->log_size, &size, sizeof(size));
		memcpy(reports->log + reports->log_size + sizeof(size), record, size);
		reports->log_size += sizeof(size) + size;
	} else {
		reports->dropped++;
	}
	publish_and_unlock(stream);
}

int vd_report_take_fault(struct vd_client *client, struct vdavinci_stream_fault *request)
{
	struct vd_stream *stream = vd_stream_find(client, request->stream);
	struct vd_reports *reports;

	if (!stream)
		return -ENOENT;
	reports = &stream->reports;

	mutex_lock(&reports->lock);
	request->count = reports->fault_count;
	request->fault = reports->fault;
	reports->fault_count = 0;
	reports->fault = (struct vdavinci_fault){};
	publish_and_unlock(stream);

	vd_stream_put(stream);
	return 0;
}

int vd_report_take_log(struct vd_client *client, struct vdavinci_stream_log *request)
{
	struct vd_stream *stream = vd_stream_find(client, request->stream);
	struct vd_reports *reports;
	u8 *log = NULL;
	int err = 0;

	if (!stream)
		return -ENOENT;
	reports = &stream->reports;

	mutex_lock(&reports->lock);
	if (request->size < reports->log_size) {
		err = -ENOSPC;
	} else {
		log = reports->log;
		request->size = reports->log_size;
		request->dropped = reports->dropped;
		reports->log = NULL;
		reports->log_size = 0;
		reports->dropped = 0;
	}
	publish_and_unlock(stream);

	/* Outside the lock: a page fault here can take for ever, and must not hold up a worker. */
	if (log && copy_to_user(u64_to_user_ptr(request->buffer), log, request->size))
		err = -EFAULT;
	kvfree(log);
	vd_stream_put(stream);
	return err;
}
