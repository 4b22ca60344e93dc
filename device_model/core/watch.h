/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Makes the records of a block's accesses; see uapi/vdavinci_trace.h.
 *
 * Most accesses are scalars on the stack, and all that a reader wants of those is whether each byte
 * was written before it is used. So the core keeps a map of the local bytes that are sure to be
 * written. Accesses within it have no records, and a part of it is reported, as a WRITE, only when
 * a record depends on that part.
 */
#ifndef VD_WATCH_H
#define VD_WATCH_H

#include "tile.h"
#include "uapi/vdavinci_trace.h"

#define VD_WATCH_OPERANDS 128
#define VD_WATCH_RECORDS 1024

struct vd_watched_operand {
	struct vdavinci_access_record record;
	struct vd_view view;
};

struct vd_watch {
	u32 worker;
	bool checks_values;
	u64 moving; /* a bit for each register that holds a LOAD's value */
	u32 rows_done; /* by earlier runs of the GATHER or SCATTER at the pc */

	/* Of the latest tile instruction. Those from @operands_done on have no records yet. */
	u32 operand_count;
	u32 operands_done;
	struct vd_watched_operand operands[VD_WATCH_OPERANDS];

	u32 count;
	u32 sent; /* to the trace */
	struct vdavinci_access_record records[VD_WATCH_RECORDS];

	u8 *lines; /* for each line of @written, whether it may hold a mark */
	u8 written[]; /* a mark for each byte of local memory */
};

/* For a block that has just started. May sleep. False without memory. */
bool vd_watch_begin(struct vd_core *core, u32 worker, u32 flags,
		    const struct vdavinci_launch *launch, u64 number);
/* After a slice that has ended in a fault. */
void vd_watch_fault(struct vd_core *core);
/* Makes records of the operands. False if there is no room for all. */
bool vd_watch_record(struct vd_core *core);

/* For a tile instruction: each operand before it runs, and then whether it has completed. */
void vd_watch_operand(struct vd_core *core, u32 kind, u64 address, const struct vd_view *view,
		      const u32 shape[VDAVINCI_AXES]);
void vd_watch_peek(struct vd_core *core, u64 address, u32 size);
void vd_watch_forget(struct vd_core *core, u32 kind);
void vd_watch_instruction(struct vd_core *core, const struct vd_insn *insn, bool done);

#endif
