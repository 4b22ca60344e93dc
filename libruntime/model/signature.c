// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "signature.h"

#include <stdlib.h>
#include <string.h>

aclError model_file_open(struct model_file *file, const char *path)
{
	struct om_error error;

	REQUIRE(path);
	return om_open(&file->om, path, &error) ?
		       ACL_SUCCESS :
		       FAIL(error.code, error.solution, "cannot load %s: %s", path, error.text);
}

aclError model_file_parse(struct model_file *file, const void *model, size_t size)
{
	struct om_error error;

	REQUIRE(model);
	if (size && (uintptr_t)model % alignof(struct om_header)) {
		file->aligned_copy = malloc(size);
		if (!file->aligned_copy)
			return FAIL_NO_HOST_MEMORY();
		model = memcpy(file->aligned_copy, model, size);
	}
	return om_parse(&file->om, model, size, &error) ?
		       ACL_SUCCESS :
		       FAIL(error.code, error.solution, "cannot load the model: %s", error.text);
}

void model_file_close(struct model_file *file)
{
	om_close(&file->om);
	free(file->aligned_copy);
}

aclError signature_create(const struct om *om, struct signature **signature)
{
	size_t tensors = om->count[OM_TENSORS] * sizeof(*om->tensors);
	struct signature *created =
		object_create(sizeof(*created) + tensors + om->count[OM_STRINGS], nullptr);

	if (!created)
		return FAIL_NO_HOST_MEMORY();
	created->inputs = om->header->inputs;
	created->outputs = om->header->outputs;
	created->gears = om->header->gears;
	created->dynamism = om->header->dynamism;
	created->current = -1;
	created->strings = mempcpy(created->tensors, om->tensors, tensors);
	memcpy(created->strings, om->strings, om->count[OM_STRINGS]);
	*signature = created;
	return ACL_SUCCESS;
}

struct gear_values signature_gear(const struct signature *signature, uint32_t gear)
{
	bool all = signature->dynamism == OM_DYNAMIC_DIMS;
	size_t limit = all ? ACL_MAX_DIM_CNT : signature->dynamism;
	struct gear_values values = {};

	for (size_t i = 0; i < signature->inputs; i++) {
		const struct om_tensor *input = signature_tensor(signature, gear, i);

		for (size_t axis = 0; axis < input->rank && values.count < limit; axis++) {
			if (all || input->dynamic >> axis & 1)
				values.value[values.count++] = input->dims[axis];
		}
	}
	return values;
}
