/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Tensors as operators see them: checked, and in the device's terms. */
#ifndef VIEW_H
#define VIEW_H

#include "kernels/tiling.h"
#include "libruntime/aclnn/meta.h"

struct view {
	const char *name;
	uint64_t address; /* of the first element, or its offset in the workspace */
	bool in_workspace;
	uint32_t type; /* VDAVINCI_TYPE_ */
	size_t rank;
	struct aclextAxis axis[MAX_RANK];
};

/* Room for the text of a shape. */
struct shape_text {
	char text[MAX_RANK * 22 + 4];
};

struct shape_text shape_text(const struct aclextAxis *axes, size_t rank);
#define SHAPE(object) (shape_text((object)->axis, (object)->rank).text)

aclnnStatus view_of_tensor(const char *call, const char *name, const aclTensor *tensor,
			   struct view *view);
/* Also refuses one in which several elements are the same memory. */
aclnnStatus view_of_output(const char *call, const char *name, const aclTensor *tensor,
			   struct view *view);
aclnnStatus scalar_as_float(const char *call, const char *name, const aclScalar *scalar,
			    float *value);

uint64_t view_elements(const struct view *view);
bool view_same_shape(const struct view *a, const struct view *b);
bool view_same_elements(const struct view *a, const struct view *b);
/* Goes by each one's lowest and highest byte. */
bool view_may_overlap(const struct view *a, const struct view *b);

/* Gives both one shape, by NumPy's rule, except in the last @kept axes. False if there is none. */
bool view_broadcast(struct view *a, struct view *b, size_t kept);
void view_insert_axis(struct view *view, size_t position);
void view_remove_axis(struct view *view, size_t position);

#endif
