// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Constant folding. The device computes constants with the same kernels that a model runs. Equal
 * computations give the same buffer, so the gears of a model share their weights.
 */
#include "../build.h"
#include "../device.h"
#include "../kernels.h"
#include "passes.h"

/* What a shape, or a list of numbers that atc itself reads, may have. */
#define MAX_READ_ELEMENTS (1 << 24)

/* The slot for the constant that @key describes. It takes @key. */
static struct tensor **remembered(GByteArray *key)
{
	static GHashTable *known;
	g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(key);
	struct tensor **slot;

	known = known ?: g_hash_table_new(g_bytes_hash, g_bytes_equal);
	slot = (struct tensor **)g_hash_table_lookup(known, bytes);
	if (!slot) {
		slot = NEW(struct tensor *, 1);
		g_hash_table_insert(known, g_steal_pointer(&bytes), (void *)slot);
	}
	return slot;
}

static void describe(GByteArray *key, const struct view *view)
{
	const uint64_t head[] = { view->address, view->type, view->rank };

	g_byte_array_append(key, (const uint8_t *)head, sizeof(head));
	g_byte_array_append(key, (const uint8_t *)view->axis, view->rank * sizeof(*view->axis));
}

static void share(struct tensor *tensor, const struct tensor *original)
{
	tensor->view = original->view;
	tensor->buffer = original->buffer;
	tensor->is_constant = true;
}

struct tensor *constant(uint32_t type, size_t rank, const int64_t *sizes, const void *numbers)
{
	struct view shape = view_shaped(rank, sizes);
	struct tensor *tensor = tensor_new(type, &shape), **original;
	size_t size = elements_of(tensor) * vdavinci_type_size(type);
	GByteArray *key = g_byte_array_new();

	describe(key, &tensor->view);
	original = remembered(g_byte_array_append(key, numbers, size));
	if (!*original) {
		*original = tensor_new(type, &shape);
		tensor_attach(*original,
			      size ? memcpy(device_memory(size), numbers, size) : device_memory(0));
	}
	share(tensor, *original);
	return tensor;
}

struct tensor *real(double value)
{
	return constant(F32, 0, nullptr, &(float){ (float)value });
}

struct tensor *integer(int64_t value)
{
	return constant(I64, 0, nullptr, &value);
}

struct tensor *iota(int64_t count, size_t axis, size_t rank)
{
	g_autofree int64_t *numbers = nullptr;

	SUPPORT(count >= 0 && count <= MAX_READ_ELEMENTS,
		"it would count to %ld, and the limit is %d", count, MAX_READ_ELEMENTS);
	numbers = g_new(int64_t, count);
	for (int64_t i = 0; i < count; i++)
		numbers[i] = i;
	return along(constant(I64, SIZES(count), numbers), axis, rank);
}

static void compute(struct op *op)
{
	GByteArray *key = g_byte_array_new();
	struct tensor *out = op->out, **original;
	struct view view;

	if (op_is_view(op) && op->in[0] && op_view(op, &view)) {
		out->view = view;
		out->buffer = op->in[0]->buffer;
		g_byte_array_unref(key);
		return;
	}
	describe(key, &out->view);
	for (size_t i = 0; i < OP_SLOTS(op); i++)
		describe(key, op->in[i] ? &op->in[i]->view : &(struct view){});
	g_byte_array_append(key, (const uint8_t *)&op->kind, sizeof(op->kind));
	g_byte_array_append(key, (const uint8_t *)op->steps, sizeof(op->steps));
	original =
		remembered(g_byte_array_append(key, (const uint8_t *)&op->with, sizeof(op->with)));
	if (*original) {
		share(out, *original);
		return;
	}

	[[gnu::cleanup(plan_fini)]] struct plan plan;

	tensor_attach(out, device_memory(elements_of(out) * vdavinci_type_size(type_of(out))));
	op_plan(&plan, op, device_workers());
	EXPECT(device_run(&plan), "its constant cannot be computed: %s", device_message());
	*original = tensor_new(type_of(out), &out->view);
	share(*original, out);
}

void fold(struct tensor *tensor)
{
	g_autoptr(GPtrArray) stack = g_ptr_array_new();
	const struct node *node = graph->node;

	SUPPORT(tensor->is_constant,
		"an operand that decides a shape or an option is computed from the model's inputs");
	g_ptr_array_add(stack, tensor);
	while (stack->len) {
		size_t depth = stack->len;
		struct op *op = ((struct tensor *)stack->pdata[depth - 1])->op;

		if (op && needs_packing(op))
			pack_op(op);
		for (size_t i = 0; op && i < OP_SLOTS(op); i++) {
			if (op->in[i] && op->in[i]->op)
				g_ptr_array_add(stack, op->in[i]);
		}
		if (stack->len > depth)
			continue;
		g_ptr_array_remove_index(stack, depth - 1);
		if (op) {
			compute(op);
			op_kill(op);
			op->out->op = nullptr;
			graph->folded++;
		}
	}
	graph->node = node;
}

static const void *elements_as(struct tensor *tensor, uint32_t type)
{
	SUPPORT(elements_of(tensor) <= MAX_READ_ELEMENTS,
		"an operand that atc has to read has more than %d elements", MAX_READ_ELEMENTS);
	tensor = cast(reshape(tensor, SIZES(-1)), type);
	fold(tensor);
	if (elements_of(tensor) > 1 && tensor->view.axis->stride != 1) {
		tensor = map(type, SOURCES(tensor), nullptr);
		fold(tensor);
	}
	return (const void *)tensor->view.address;
}

struct ints integers_of(struct tensor *tensor)
{
	return (struct ints){ "an input", elements_as(tensor, I64), elements_of(tensor) };
}

const float *reals_of(struct tensor *tensor)
{
	return elements_as(tensor, F32);
}

bool is_number(struct tensor *tensor, float *value)
{
	if (!tensor->is_constant || elements_of(tensor) != 1)
		return false;
	*value = !tensor->op && type_of(tensor) == F32 ? *(const float *)tensor->view.address :
							 *reals_of(tensor);
	return true;
}

float largest_magnitude(struct tensor *tensor)
{
	uint32_t all = (1U << rank_of(tensor)) - 1;

	return *reals_of(FN(F32, (reduce(tensor, all, LEAST), reduce(tensor, all, GREATEST)),
			    NEGATED, WITH(MAX, X1), BY(MAX, 0)));
}

void fold_constants(void)
{
	for (size_t i = 0, count = graph->ops->len; i < count; i++) {
		struct op *op = graph->ops->pdata[i];

		progress("folding constants", i, count);
		if (!op->is_dead && op->out->is_constant)
			fold(op->out);
	}
}
