// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Tile descriptors. A field that the device refuses is chosen again, so most of them get to run. */
#include "core.h"
#include "selftests/common/instructions.h"

#define ATTEMPTS 24

/*
 * A letter for each field: d a dimension, z one that is mostly zero, e an enumerator, F flags, b
 * any bits, 0 padding; and O an operand, W a window, C a chain without its inputs.
 */
#define FORM(unit, name, fields) { VDAVINCI_UNIT_##unit, VDAVINCI_##unit##_##name, fields }
#define CHAIN "COOOO"
static const struct tile_form {
	uint32_t unit, operation;
	const char *fields;
} forms[] = {
	FORM(TRANSFER, COPY, "ddd0zzzzzzbzOO"),
	FORM(TRANSFER, GATHER, "ddddOOO"),
	FORM(TRANSFER, SCATTER, "ddddOOO"),
	FORM(VECTOR, MAP, "dddeOOO" CHAIN),
	FORM(VECTOR, SORT, "dddde0OO"),
	FORM(VECTOR, STENCIL, "dddezFWWOOOO" CHAIN),
	FORM(VECTOR, DEPTHWISE, "dddezzWWOOOOOO" CHAIN),
	FORM(VECTOR, WINOGRAD_IN, "dddezzWWOOOOOO" CHAIN),
	FORM(VECTOR, WINOGRAD_OUT, "dddezzWWOOOOOO" CHAIN),
	FORM(CUBE, MATMUL, "ddddF0OOOO" CHAIN),
	FORM(CUBE, MATVEC, "ddddF0OOOO" CHAIN),
	FORM(CUBE, SCALED_MATVEC, "ddd0OOOO"),
	FORM(CUBE, CONVOLVE, "dddedFWWOOOO" CHAIN),
	FORM(CUBE, DENSE, "dddedzWWOOOOOO" CHAIN),
};

static uint32_t program;
static union vd_descriptor descriptor;

static uint32_t any_dimension(struct choices *choices)
{
	uint8_t byte = next_byte(choices);

	if (byte < 192)
		return byte < 64 ? 1 + byte % 6 : 1 + byte % 64;
	return ANY_OF(choices, 16, 32, 64, 96, 128, 129, 255, 256, 512, 1023, 1024, 1025, 4096,
		      8192, 16384, 65535, 65536, 1 << 20, 1U << 31, UINT32_MAX, 0);
}

static int64_t any_stride(struct choices *choices, int64_t usual)
{
	int64_t size = descriptor.copy.shape[next_byte(choices) % VDAVINCI_AXES];

	return ANY_OF(choices, usual, usual, usual, usual, usual, 0, 1, -1, 2, -usual, size, 16, 64,
		      16 * size, any_dimension(choices), INT64_MIN, INT64_MAX);
}

static void put_operand(struct choices *choices, struct writer *writer)
{
	uint64_t own = ((uintptr_t)writer->next - (uintptr_t)&descriptor) << 32;
	struct vdavinci_operand operand = { .type = ANY_OF(choices, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2,
							   3, 4, 4, 5, 6, 7, 8, 9, 10, 11, 12) };

	if (operand.type) {
		/* Memory of its own, memory that others have too, or an end of local memory. */
		operand.address = ANY_OF(choices, own, own, own, own, own + 8, own + 60, 1UL << 31,
					 VDAVINCI_STATIC_BASE - core->local_size + 1024,
					 VDAVINCI_STATIC_BASE - 4096, VDAVINCI_CONST_BASE);
		operand.stride[VDAVINCI_COLUMN] = any_stride(choices, 1);
		operand.stride[VDAVINCI_ROW] =
			any_stride(choices, descriptor.copy.shape[VDAVINCI_COLUMN]);
		operand.stride[VDAVINCI_PLANE] = any_stride(choices, 4096);
		operand.flags = rarely(choices, 8);
	}
	writer->next = mempcpy(writer->next, &operand, sizeof(operand));
}

static void put_window(struct choices *choices, struct writer *writer)
{
	put64(writer,
	      ANY_OF(choices, 0, 0, -1, -2, 1, 5, -1000, 1L << 31, 1 - (1L << 32), INT64_MIN));
	if (rarely(choices, 8)) {
		/* A few pixels of a vast image. */
		put32(writer, UINT32_MAX);
		for (int i = 0; i < 3; i++)
			put32(writer, i ? ANY_OF(choices, 1, 1 << 20, 1 << 30) : 2);
		return;
	}
	put32(writer, rarely(choices, 4) ? 0 : any_dimension(choices));
	for (int i = 0; i < 3; i++)
		put32(writer, rarely(choices, 8) ? any_dimension(choices) :
			      i == 0		 ? ANY_OF(choices, 1, 3, 4, 6) :
			      i == 1		 ? ANY_OF(choices, 1, 2, 4) :
						   1);
}

static void put_chain(struct choices *choices, struct writer *writer)
{
	uint32_t length = ANY_OF(choices, 0, 0, 0, 1, 1, 2, 2, 3, 4, 6, 12, 13);

	put32(writer, length);
	put32(writer, rarely(choices, 8));
	for (uint32_t i = 0; i < VDAVINCI_MAX_STEPS; i++) {
		struct choices *source = i < length ? choices : &(struct choices){};
		uint32_t arity = ANY_OF(source, 0, 1, 1, 1, 2), step = arity << 6;

		step |= arity ? next_byte(source) % (arity == 1 ? 14 : 3) :
				1 + next_byte(source) % 14;
		for (uint32_t argument = 1; argument <= arity; argument++)
			step |= (uint32_t)ANY_OF(source, 1, 1, 2, 3, 3, 4, 5, 6) << 8 * argument;
		put32(writer, step);
		put32(writer, ANY_OF(source, 0, 0x3f800000, 0x3f000000, 0xc0000000, 0x7f7fffff,
				     0xffc00000));
	}
}

static void put_field(struct choices *choices, struct writer *writer, char letter)
{
	switch (letter) {
	case 'O':
		return put_operand(choices, writer);
	case 'W':
		return put_window(choices, writer);
	case 'C':
		return put_chain(choices, writer);
	case 'd':
		return put32(writer, any_dimension(choices));
	case 'z':
		return put32(writer, rarely(choices, 4) ? any_dimension(choices) : 0);
	case 'e':
		return put32(writer, next_byte(choices) % 5);
	case 'F':
		return put32(writer, ANY_OF(choices, 0, 0, 1, 2, 3, 4, 6,
					    4 | VDAVINCI_CUBE_SHIFT_PATTERNS));
	case 'b':
		return put32(writer, next_word(choices));
	default:
		return put32(writer, rarely(choices, 128));
	}
}

/* All of them; or after a fault, the one that holds the offset @only. */
static void choose_fields(struct choices *choices, const char *fields, const __u64 *only)
{
	union vd_descriptor ignored;

	for (size_t offset = 0, size; *fields; offset += size, fields++) {
		struct writer measure = { (uint8_t *)&ignored };

		put_field(&(struct choices){}, &measure, *fields);
		size = measure.next - (uint8_t *)&ignored;
		if (!only || *only - offset < size)
			put_field(choices, &(struct writer){ (uint8_t *)&descriptor + offset },
				  *fields);
	}
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	uint32_t code[countof(forms)][3];

	/* Each twice, on the arguments: the second may use what the first has staged. */
	for (size_t i = 0; i < countof(forms); i++) {
		code[i][0] = code[i][1] = forms[i].operation << 25 | VD_A0 << 15 |
					  forms[i].unit << 12 | VDAVINCI_TILE_OPCODE;
		code[i][2] = RETURN;
	}
	open_core();
	program = load_code(code, sizeof(code));
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct choices choices = { data, size };
	size_t which = next_byte(&choices) % countof(forms);
	uint8_t options = next_byte(&choices);
	struct vdavinci_launch launch = { .program = program,
					  .entry = (3 * which + (options < 192)) * sizeof(uint32_t),
					  .blocks = 1,
					  .args_size = sizeof(descriptor) };

	memset(&descriptor, 0, sizeof(descriptor));
	choose_fields(&choices, forms[which].fields, nullptr);
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		struct vdavinci_fault fault = run_block(&launch, &descriptor, options, 64);

		if (fault.kind != VDAVINCI_FAULT_DESCRIPTOR || !choices.left)
			break;
		choose_fields(&choices, forms[which].fields, &fault.value);
	}
	return 0;
}
