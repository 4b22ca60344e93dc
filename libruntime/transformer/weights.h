/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A layer's matrices and norms on the device. */
#ifndef TRANSFORMER_WEIGHTS_H
#define TRANSFORMER_WEIGHTS_H

#include "program.h"

#define MAX_WIDTH 65536

/* Some rows of one of the caller's matrices. */
struct rows {
	const char *name;
	const void *matrix;
	uint64_t first, count;
};

/* Rows, one group after another, and some of their columns. */
struct selection {
	aclDataType type;
	uint64_t pitch;
	uint64_t first_column, columns;
	struct rows groups[3];
};

/* INT8 has a scale for each output, and INT4 one for each 32 inputs. */
struct matrix {
	void *memory;
	aclDataType type;
	int64_t outputs, inputs;
};

struct norm {
	float *memory; /* the weights, and then the bias */
	int64_t size;
	vdtfNorm kind;
	float epsilon;
	bool has_bias;
};

/* Of the parts of a config that these two use. */
aclError check_weight_config(const vdtfConfig *config, aclDataType source_type);
/* Either way, the caller frees the memory if there is some. */
aclError matrix_create(const struct selection *selection, aclDataType type, struct matrix *matrix);
aclError norm_create(const vdtfConfig *config, aclDataType type, const void *weights,
		     const void *bias, struct norm *norm);
aclError upload(const void *bytes, size_t size, void **memory);
/* Takes NULL too. */
void free_device_memory(void *memory);

/* Rows of x; then the @steps, which have one @input. Both may be NULL. */
void plan_linear(struct plan *plan, const struct view *y, const struct view *x,
		 const struct matrix *matrix, const struct vdavinci_step *steps,
		 const struct view *input);
void plan_norm(struct plan *plan, const struct view *y, const struct view *x,
	       const struct norm *norm);

#endif
