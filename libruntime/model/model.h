/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A model that is loaded on a device. Its tasks are built once, so a run only points the device at
 * them.
 */
#ifndef MODEL_H
#define MODEL_H

#include "libruntime/aclrt/stream.h"
#include "signature.h"

/* Starts the label of each of a model's launches. */
#define MODEL_LABEL "model node "

/* A step of a run. Launches that touch no input or output are joined into lists. */
struct piece {
	enum om_step_kind kind;
	uint32_t stream;
	size_t offset, size; /* in the tasks */
	uint32_t first_field,
		fields; /* that a run has to fill in; if there are any, it is one launch */
};

struct program {
	struct piece *pieces;
	size_t count;
};

/*
 * The device advances each, from 0. The first counts runs; the others a stream's forks and joins.
 */
struct model_words {
	uint64_t runs, forks[OM_MAX_STREAMS], joins[OM_MAX_STREAMS];
};

struct model {
	struct object object;
	uint32_t id;
	struct device *device;
	struct signature *signature;
	void *owned[OM_FIRST_TENSOR]; /* the weights and the work memory, unless they are the
					 caller's */
	aclrtBinHandle *binaries;
	size_t binary_count;
	char *labels;
	struct om_field *fields;
	struct program *programs; /* by gear */
	struct model_words *words; /* where the device reaches them; the tasks follow */
	struct stream *streams[OM_MAX_STREAMS]; /* the first is for blocking runs */
	pthread_mutex_t
		blocking_lock; /* gives each blocking run its own faults; taken before @lock */

	pthread_mutex_t lock; /* guards the rest */
	uint64_t *addresses; /* by enum om_space */
	struct model_words queued;
	aclrtStream last_stream;
	uint64_t last_position;
};

static inline char *model_tasks(const struct model *model)
{
	return (char *)model->words + ALIGN(sizeof(*model->words), VDAVINCI_TASK_ALIGN);
}

/* With a reference. */
aclError model_get(uint32_t id, struct model **model);
#define USE_MODEL(name, id)                \
	HELD struct model *name = nullptr; \
	TRY(model_get(id, &name))

/* Once it has its addresses and its binaries. */
aclError model_build_programs(struct model *model, const struct om *om);
void models_release(struct device *device);

#endif
