/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The launches of one operator, while its first call is collecting them. What adds to a plan cannot
 * fail: a lack of memory is kept for plan_end() to return. Each does nothing for an empty output.
 */
#ifndef PLAN_H
#define PLAN_H

#include <vdavinci/steps.h>

#include "libruntime/common/builtin.h"
#include "view.h"

#define MAX_STAGED_OUTPUTS 6
#define MAX_FIELDS 24

struct plan {
	const char *call;
	const char *name; /* of the second call */
	const char *soc;
	uint32_t workers;
	aclnnStatus status;
	uint64_t workspace_size; /* in use now */
	uint64_t workspace_peak;

	/* Each record is followed by its address fields, and then its arguments. */
	char *records;
	size_t size;
	size_t capacity;
	size_t count;
	/* Of the next launch. Until it is added, an offset is the field's address. */
	aclextAddressField fields[MAX_FIELDS];
	size_t field_count;

	/*
	 * Outputs that overlap an input, and the workspace that stands in for each until the end.
	 */
	struct view staged[MAX_STAGED_OUTPUTS][2];
	size_t staged_count;
	alignas(uint64_t) char first_records[2048];
};

/* Checks the two arguments that every first call ends with, and that there is a device. */
aclnnStatus plan_begin(struct plan *plan, const char *call, const char *name,
		       const uint64_t *workspaceSize, aclOpExecutor *const *executor);
aclnnStatus plan_end(struct plan *plan, uint64_t *workspaceSize, aclOpExecutor **executor);
void plan_fini(struct plan *plan);

struct record {
	aclextLaunch launch;
	const struct builtin *kernel;
};

/* For a compiler, which takes the launches itself: it reads @count records, from a cursor of 0. */
void plan_init(struct plan *plan, const char *call, uint32_t workers);
aclnnStatus plan_finish(struct plan *plan);
struct record plan_record(const struct plan *plan, size_t *cursor);

/* A launch is the operands in its arguments, and then the kernel. */
void plan_operand(struct plan *plan, struct vdavinci_operand *operand, const struct view *view,
		  int64_t plane_stride, int64_t row_stride, int64_t column_stride);
void plan_launch(struct plan *plan, struct builtin *kernel, uint32_t blocks, const void *args,
		 size_t args_size);

/* A contiguous view in the workspace. */
struct view plan_temporary(struct plan *plan, const struct view *shape, uint32_t type);
/* The same, with its axes in the order in which @shape has them in memory. */
struct view plan_temporary_like(struct plan *plan, const struct view *shape, uint32_t type);
/* Ends the temporaries that were made since the workspace had that size. */
void plan_reuse_workspace(struct plan *plan, uint64_t size);
/*
 * For an output that is written before the inputs have all been read: replaces it if any overlaps.
 */
void plan_protect(struct plan *plan, struct view *output, const struct view *const *inputs);
#define PROTECT(output, ...) \
	plan_protect(plan, output, (const struct view *const[]){ __VA_ARGS__, nullptr })
/* The view itself if it can have that shape, and else a copy. */
struct view plan_reshaped(struct plan *plan, const struct view *view, size_t rank,
			  const int64_t *sizes);
/* The same for an output, which then gets its elements at the end. */
struct view plan_reshaped_output(struct plan *plan, const struct view *view, size_t rank,
				 const int64_t *sizes);
/* The view itself if it has that type, and else a copy. */
struct view plan_converted(struct plan *plan, const struct view *view, uint32_t type);

/*
 * A chain starts from its first source; the others are its inputs. Each broadcasts to the result.
 */
struct formula {
	const struct view *source[1 + VDAVINCI_MAX_INPUTS];
	const struct vdavinci_step *steps; /* up to one without an operation; may be NULL */
};

enum {
	X1 = VDAVINCI_ARG_INPUT0,
	X2,
	X3,
	X4,
	SAVED = VDAVINCI_ARG_SAVED,
	IMMEDIATE = VDAVINCI_ARG_IMMEDIATE
};

#define DO VD_DO
#define WITH(op, ...) { VDAVINCI_STEP_##op, __VA_ARGS__ }
#define BY VD_BY
#define STEPS(...) ((const struct vdavinci_step[]){ __VA_ARGS__, {} })
#define OF(...) .source = { __VA_ARGS__ }
#define FORMULA(sources, ...) (&(struct formula){ sources, .steps = STEPS(__VA_ARGS__) })

/* In I64 lanes if the output and the sources are all integers. The output may overlap them. */
void plan_map(struct plan *plan, const struct view *dst, const struct formula *formula);
/* Into a temporary of @type, with the shape that the sources broadcast to. */
struct view plan_value(struct plan *plan, uint32_t type, const struct formula *formula);
/* Over the axes whose bits are in @axes. @dst has the formula's rank, and size 1 in those. */
void plan_reduce(struct plan *plan, const struct view *dst, const struct formula *formula,
		 uint32_t axes, enum vdavinci_reduction kind);
/* The same, into a temporary of F32 or I64. */
struct view plan_reduced(struct plan *plan, const struct formula *formula, uint32_t axes,
			 enum vdavinci_reduction kind);

static inline void plan_copy(struct plan *plan, const struct view *dst, const struct view *src)
{
	plan_map(plan, dst, &(struct formula){ OF(src) });
}

#define MAP(dst, sources, ...) \
	plan_map(plan, dst, &(struct formula){ sources, .steps = STEPS(__VA_ARGS__) })
#define VALUE(type, sources, ...) \
	plan_value(plan, type, &(struct formula){ sources, .steps = STEPS(__VA_ARGS__) })

/* 0 to @count - 1 as I64, along @axis of @rank. */
struct view plan_iota(struct plan *plan, int64_t count, size_t axis, size_t rank);
/* Numbers from the host, as I64. */
struct view plan_integers(struct plan *plan, const int64_t *values, size_t count);

/*
 * Along @axis, dense[i] = table[index[i]], or the reverse for a scatter. All have one rank, @index
 * broadcasts to @dense, and the table is at least as large in the other axes. They do not overlap.
 */
void plan_indexed(struct plan *plan, bool scatter, const struct view *dense,
		  const struct view *table, const struct view *index, size_t axis);

/* Puts @self at @before in @out, with @value around it. What does not fit is cropped. */
void plan_padded(struct plan *plan, const struct view *out, struct view self, const int64_t *before,
		 const struct view *value);

/* Unpacks bytes into twice as many elements along @axis, the low nibble first. */
void plan_nibbles(struct plan *plan, const struct view *dst, const struct view *bytes, size_t axis);

/* a @ b, over equal batch axes, and then the steps. */
struct product {
	const struct view *a, *b;
	uint32_t flags; /* VDAVINCI_CUBE_* */
	const struct vdavinci_step *steps; /* may be NULL */
	const struct view *input[3]; /* of the steps; each broadcasts to the output, or is absent */
	/* If not NULL, one F32: shifts stand for multiplies if it is at least the threshold. */
	const struct view *share;
	float threshold;
};

/* The output may overlap the others. */
void plan_product(struct plan *plan, const struct view *out, const struct product *product);

static inline void chain_set_steps(struct vdavinci_chain *chain, const struct vdavinci_step *steps)
{
	for (chain->length = 0; steps && steps[chain->length].op; chain->length++)
		chain->step[chain->length] = steps[chain->length];
}

#endif
