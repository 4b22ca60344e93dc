/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What a model takes and gives, for each of its gears. Descriptions share it, and may outlast the
 * model.
 */
#ifndef SIGNATURE_H
#define SIGNATURE_H

#include "libruntime/aclrt/error.h"
#include "om.h"

/* Enough for a number for each dimension of each input, in one aclmdlIODims. */
struct gear_values {
	size_t count;
	int64_t value[ACL_MAX_DIM_CNT];
};

struct signature {
	struct object object;
	uint32_t inputs, outputs; /* without the input that stands for the choice of a gear */
	uint32_t gears;
	enum om_dynamism dynamism;
	atomic_int current; /* the gear that was chosen last; -1 for none */
	char *strings;
	struct om_tensor tensors[];
};

/* A model's file, or its bytes in memory, checked. */
struct model_file {
	struct om om;
	void *aligned_copy;
};

aclError model_file_open(struct model_file *file, const char *path);
aclError model_file_parse(struct model_file *file, const void *model, size_t size);
void model_file_close(struct model_file *file);
#define MODEL_FILE(name) [[gnu::cleanup(model_file_close)]] struct model_file name = {}

/* With a reference. */
aclError signature_create(const struct om *om, struct signature **signature);
/*
 * What a program names the gear by: a batch size, a height and a width, or all the inputs'
 * dimensions.
 */
struct gear_values signature_gear(const struct signature *signature, uint32_t gear);

/* The outputs follow the inputs. */
static inline const struct om_tensor *signature_tensor(const struct signature *signature,
						       uint32_t gear, size_t index)
{
	return &signature->tensors[(size_t)gear * (signature->inputs + signature->outputs) + index];
}

#endif
