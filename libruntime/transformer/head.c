// SPDX-License-Identifier: GPL-2.0 OR MIT
/* From the last layer's rows to logits. */
#include "weights.h"

#define MAX_OUTPUTS (1 << 24)

struct head {
	struct object object;
	pthread_mutex_t lock;
	struct norm norm;
	struct matrix matrix;
	struct program program;
};

static struct handle_table heads = HANDLE_TABLE('h');

static void head_release(struct object *object)
{
	struct head *head = (struct head *)object;

	free_device_memory(head->norm.memory);
	free_device_memory(head->matrix.memory);
	plan_fini(&head->program.plan);
	pthread_mutex_destroy(&head->lock);
}

aclError vdtfCreateHead(const vdtfConfig *config, uint32_t outputs, aclDataType type,
			const void *norm, const void *normBias, const void *matrix, vdtfHead *head)
{
	ENTER();
	REQUIRE(config);
	REQUIRE(head);
	TRY(check_weight_config(config, type));
	EXPECT(outputs && outputs <= MAX_OUTPUTS, "outputs is %u, not 1 to %d", outputs,
	       MAX_OUTPUTS);
	HELD struct head *created = object_create(sizeof(*created), head_release);

	if (!created)
		return FAIL_NO_MEMORY();
	pthread_mutex_init(&created->lock, nullptr);
	TRY(norm_create(config, type, norm, normBias, &created->norm));
	TRY(matrix_create(&(struct selection){ type,
					       config->hiddenSize,
					       0,
					       config->hiddenSize,
					       { { "matrix", matrix, 0, outputs } } },
			  config->weightType, &created->matrix));
	if (!handle_publish(&heads, &created->object))
		return FAIL_NO_MEMORY();
	*head = created->object.handle;
	return ACL_SUCCESS;
}

static aclError plan_head(struct head *head, uint32_t tokens)
{
	const struct view hidden = based_view(BASE_HIDDEN, nullptr, F32,
					      SIZES(tokens, head->matrix.inputs)),
			  logits = based_view(BASE_LOGITS, nullptr, F32,
					      SIZES(tokens, head->matrix.outputs));
	struct plan *plan = &head->program.plan;
	struct view normed;

	TRY(program_begin(&head->program));
	normed = plan_temporary(plan, &hidden, F32);
	plan_norm(plan, &normed, &hidden, &head->norm);
	plan_linear(plan, &logits, &normed, &head->matrix, nullptr, nullptr);
	return program_end(&head->program, tokens);
}

aclError vdtfRunHead(vdtfHead head, const float *hidden, uint32_t tokens, float *logits,
		     aclrtStream stream)
{
	ENTER();
	USE(struct head, found, &heads, head);
	PROGRAM_RUN run = { &found->program, stream, { nullptr, hidden, logits } };

	EXPECT(tokens, "tokens is 0");
	TRY(aclextCheckMemory("hidden", hidden, sizeof(float) * tokens * found->matrix.inputs));
	TRY(aclextCheckMemory("logits", logits, sizeof(float) * tokens * found->matrix.outputs));
	TRY(tokens == found->program.tokens ? 0 : plan_head(found, tokens));
	TRY(run_begin(&run, 0));
	return run_until(&run, found->program.plan.count);
}

aclError vdtfDestroyHead(vdtfHead head)
{
	ENTER();
	HELD struct head *retired = handle_retire(&heads, head);

	EXPECT(retired, "head (%p) is not a live handle", head);
	return ACL_SUCCESS;
}
