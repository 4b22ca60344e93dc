// SPDX-License-Identifier: GPL-2.0 OR MIT
/* .om files, with the checksum made right: described, loaded and run; or dumped by atc. */
#include <acl/acl.h>

#include "libruntime/model/om.h"
#include "target.h"

#define MAX_TENSORS 8
#define TENSOR_ROOM (1 << 16)

static void *memory;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	uint64_t actual;

	INSIST(!aclInit(nullptr) && !aclrtSetDevice(0) &&
	       !aclrtSetOpExecuteTimeOutV2(5000, &actual) &&
	       !aclrtMalloc(&memory, TENSOR_ROOM, ACL_MEM_MALLOC_HUGE_FIRST));
	return 0;
}

/*
 * In place and within one section, or nearly all changes would hit the kernels or break the
 * offsets.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed)
{
	struct om_range part = { 0, sizeof(struct om_header) };
	size_t section = seed % (OM_SECTIONS + 2);

	if (size < sizeof(struct om_header))
		return LLVMFuzzerMutate(data, size, room);
	if (section < OM_SECTIONS)
		memcpy(&part, data + offsetof(struct om_header, section) + section * sizeof(part),
		       sizeof(part));
	if (!part.size || part.offset > size || part.size > size - part.offset)
		return LLVMFuzzerMutate(data, size, room);
	LLVMFuzzerMutate(data + part.offset, part.size, part.size);
	return size;
}

static void describe(aclmdlDesc *description)
{
	aclmdlIODims dims[OM_MAX_GEARS];
	size_t count;

	for (size_t i = 0; i < MAX_TENSORS; i++) {
		aclmdlGetInputIndexByName(description, aclmdlGetInputNameByIndex(description, i),
					  &count);
		aclmdlGetInputDims(description, i, dims);
		aclmdlGetOutputDims(description, i, dims);
		aclmdlGetCurOutputDims(description, i, dims);
	}
	aclmdlGetDynamicBatch(description, &(aclmdlBatch){});
	aclmdlGetDynamicHW(description, -1, &(aclmdlHW){});
	if (!aclmdlGetInputDynamicGearCount(description, -1, &count))
		aclmdlGetInputDynamicDims(description, -1, dims, count);
}

static void execute(uint32_t model, aclmdlDesc *description)
{
	size_t counts[] = { aclmdlGetNumInputs(description), aclmdlGetNumOutputs(description) };
	aclmdlDataset *sets[] = { aclmdlCreateDataset(), aclmdlCreateDataset() };
	aclDataBuffer *buffer = aclCreateDataBuffer(memory, TENSOR_ROOM);

	for (size_t side = 0; side < countof(sets); side++) {
		for (size_t i = 0; i < min(counts[side], (size_t)MAX_TENSORS); i++)
			aclmdlAddDatasetBuffer(sets[side], buffer);
	}
	aclmdlSetDynamicBatchSize(model, sets[0], counts[0] - 1, 2);
	aclmdlExecute(model, sets[0], sets[1]);
	aclmdlDestroyDataset(sets[0]);
	aclmdlDestroyDataset(sets[1]);
	aclDestroyDataBuffer(buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const size_t unchecked = offsetof(struct om_header, size);
	struct om_header *file = malloc(size);
	aclmdlDesc *description = aclmdlCreateDesc();
	uint32_t model;

	INSIST(file);
	memcpy(file, data, size);
	if (size >= sizeof(*file) && file->size >= unchecked && file->size <= size)
		file->checksum = om_checksum(0, data + unchecked, file->size - unchecked);

	if (size >= sizeof(*file) && file->checksum % 32 == 0) {
		write_file("input.om", file, size);
		ATC("--mode=1", "--om=input.om", "--json=dump.json", "--dot=dump.dot");
	} else if (!aclmdlLoadFromMem(file, size, &model)) {
		INSIST(!aclmdlGetDesc(description, model));
		describe(description);
		execute(model, description);
		INSIST(!aclmdlUnload(model));
	}
	aclmdlDestroyDesc(description);
	free(file);
	return 0;
}
