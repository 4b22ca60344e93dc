/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* From an operation to the operator library's launches. */
#ifndef ATC_KERNELS_H
#define ATC_KERNELS_H

#include "graph.h"

const char *op_kind_name(enum op_kind kind);
/* Where the result of a view is, given its input. False for a reshape that has to copy. */
bool op_view(const struct op *op, struct view *view);
/*
 * Makes a finished plan of an operation whose tensors have their buffers. The caller ends it with
 * plan_fini().
 */
void op_plan(struct plan *plan, const struct op *op, uint32_t workers);

#endif
