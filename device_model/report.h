/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_REPORT_H
#define VD_REPORT_H

#include "host.h"
#include "uapi/vdavinci_accel.h"

struct vd_stream;

/* What a stream has to tell its process. */
struct vd_reports {
	struct mutex lock; /* guards all of this, and the status block's report bits */
	u32 fault_count;
	struct vdavinci_fault fault;
	u8 *log; /* allocated at the first record */
	u32 log_size;
	u64 dropped;
	bool halted;
};

void vd_reports_init(struct vd_reports *reports);
void vd_reports_fini(struct vd_reports *reports);

/* Records that the task at the stream's head has failed. */
void vd_report_fault(struct vd_stream *stream, const struct vdavinci_fault *fault);
void vd_report_halted(struct vd_stream *stream);
void vd_report_log(struct vd_stream *stream, const void *record, u32 size);

int vd_report_take_fault(struct vd_client *client, struct vdavinci_stream_fault *request);
int vd_report_take_log(struct vd_client *client, struct vdavinci_stream_log *request);

#endif
