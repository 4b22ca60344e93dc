// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * ONNX models, through all of atc. Most changes are to a field, and so leave a model that parses.
 */
#include <glib.h>
#include <math.h>

#include "target.h"
#include "tools/atc/onnx/onnx.pb-c.h"

/* One value of a message. */
struct slot {
	const ProtobufCFieldDescriptor *field;
	void *value;
	void *quantifier; /* the count of a repeated field, or whether an optional one is there */
};

static GArray *slots;
static GPtrArray *allocations;
/* For each field, the strings that any model has had there. */
static GHashTable *strings;

static void *allocate(void *context, size_t size)
{
	void *memory = g_malloc0(size + 1);

	g_ptr_array_add(allocations, memory);
	return memory;
}

/* All is freed together, so that two slots may point to the same. */
static void keep(void *context, void *memory)
{
}

static size_t size_of(const ProtobufCFieldDescriptor *field)
{
	if (field->type == PROTOBUF_C_TYPE_BYTES)
		return sizeof(ProtobufCBinaryData);
	return field->type == PROTOBUF_C_TYPE_INT32 || field->type == PROTOBUF_C_TYPE_FLOAT ? 4 : 8;
}

static GPtrArray *strings_of(const ProtobufCFieldDescriptor *field)
{
	if (!g_hash_table_contains(strings, field))
		g_hash_table_insert(strings, (void *)field, g_ptr_array_new());
	return g_hash_table_lookup(strings, field);
}

static void learn(const ProtobufCFieldDescriptor *field, const char *text)
{
	GPtrArray *known = strings_of(field);

	if (known->len < 512 &&
	    !g_ptr_array_find_with_equal_func(known, text, g_str_equal, nullptr))
		g_ptr_array_add(known, g_strdup(text));
}

static void collect(ProtobufCMessage *message)
{
	for (size_t i = 0; message && i < message->descriptor->n_fields; i++) {
		const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
		struct slot slot = { field, (char *)message + field->offset,
				     field->quantifier_offset ?
					     (char *)message + field->quantifier_offset :
					     nullptr };
		bool repeated = field->label == PROTOBUF_C_LABEL_REPEATED;
		size_t count = repeated ? *(size_t *)slot.quantifier : 1;

		/* What is absent would outnumber what matters. */
		if (!repeated &&
		    !(slot.quantifier ? *(int *)slot.quantifier : !!*(void **)slot.value))
			continue;
		slot.value = repeated ? *(void **)slot.value : slot.value;
		for (size_t j = 0; j < min(count, 32UL);
		     j++, slot.value = (char *)slot.value + size_of(field)) {
			g_array_append_val(slots, slot);
			if (field->type == PROTOBUF_C_TYPE_MESSAGE)
				collect(*(ProtobufCMessage **)slot.value);
			if (field->type == PROTOBUF_C_TYPE_STRING)
				learn(field, *(char **)slot.value);
		}
	}
}

static int64_t any_integer(struct choices *choices, int64_t old)
{
	return ANY_OF(choices, 0, 1, 2, 3, -1, -2, old + 1, old - 1, -old, 2 * old,
		      next_byte(choices) % 24, next_byte(choices), 1 << 16, INT32_MAX, INT32_MIN,
		      1L << 32, 1L << 36, 1L << 62, INT64_MAX, INT64_MIN);
}

static void change_value(struct choices *choices, struct slot slot)
{
	static const float reals[] = { 0, 1, -1, 0.5F, 2, 1e-30F, 1e30F, INFINITY, NAN };
	const struct slot *other =
		&g_array_index(slots, struct slot, next_word(choices) % slots->len);
	ProtobufCBinaryData *bytes = slot.value;
	GPtrArray *known = strings_of(slot.field);
	int64_t integer = 0;

	switch (slot.field->type) {
	case PROTOBUF_C_TYPE_STRING:
		*(char **)slot.value = other->field->type == PROTOBUF_C_TYPE_STRING ?
					       *(char **)other->value :
					       known->pdata[next_word(choices) % known->len];
		break;
	case PROTOBUF_C_TYPE_MESSAGE:
		if (other->field->descriptor == slot.field->descriptor)
			*(void **)slot.value = *(void **)other->value;
		break;
	case PROTOBUF_C_TYPE_FLOAT:
		*(float *)slot.value = reals[next_byte(choices) % countof(reals)];
		break;
	case PROTOBUF_C_TYPE_BYTES:
		if (bytes->len >= sizeof(integer) && !rarely(choices, 4))
			((int64_t *)
				 bytes->data)[next_word(choices) % (bytes->len / sizeof(integer))] =
				any_integer(choices, 4);
		else if (bytes->len)
			bytes->len = LLVMFuzzerMutate(bytes->data, bytes->len, bytes->len);
		break;
	default:
		memcpy(&integer, slot.value, size_of(slot.field));
		integer = any_integer(choices, (int16_t)integer);
		memcpy(slot.value, &integer, size_of(slot.field));
	}
}

/* The list ends before the slot, or has it once more. */
static void change_length(struct choices *choices, struct slot slot)
{
	char **list = (char **)((char *)slot.quantifier - slot.field->quantifier_offset +
				slot.field->offset);
	size_t *count = slot.quantifier, size = size_of(slot.field);
	char *longer = allocate(nullptr, (*count + 1) * size);

	if (rarely(choices, 2)) {
		*count = ((char *)slot.value - *list) / size;
		return;
	}
	memcpy(mempcpy(longer, *list, *count * size), slot.value, size);
	*list = longer;
	++*count;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed)
{
	g_autoptr(GPtrArray) all = allocations = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) found = slots = g_array_new(false, false, sizeof(struct slot));
	Onnx__Model *model =
		onnx__model__unpack(&(ProtobufCAllocator){ allocate, keep }, size, data);
	uint8_t noise[32];
	struct choices choices = { noise, sizeof(noise) };
	struct slot slot;

	for (size_t i = 0; i < sizeof(noise); i++)
		noise[i] = rand_r(&seed) >> 8;
	strings = strings ?: g_hash_table_new(nullptr, nullptr);
	collect((ProtobufCMessage *)model);
	if (!found->len || rarely(&choices, 16))
		return LLVMFuzzerMutate(data, size, room);

	slot = g_array_index(found, struct slot, next_word(&choices) % found->len);
	if (slot.field->label == PROTOBUF_C_LABEL_REPEATED && rarely(&choices, 4))
		change_length(&choices, slot);
	else
		change_value(&choices, slot);
	return onnx__model__get_packed_size(model) <= room ? onnx__model__pack(model, data) : size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	write_file("input.onnx", data, size);
	CONVERT("--model=input.onnx",
		size % 4 ? "--json=dump.json" : "--precision_mode=force_fp16");
	return 0;
}
