// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The interpreter against QEMU's RISC-V user mode, on random programs that store each result. */
#include <elf.h>

#include "selftests/common/client.h"

UAPI_FIXTURE

/*
 * Both have the memory at this address: values to load, scratch for stores, and then the results.
 */
#define MEMORY 0x10000000U
#define VALUES 256
#define STEPS 4000
#define MEMORY_SIZE (PAGE + ALIGN(STEPS * sizeof(uint64_t), PAGE))

/* The random instructions leave these registers alone. */
enum { FREE_REGISTERS = 28, SAVED_RA = 28, RESULTS, CODE, SCRATCH };

#define RD(n) ((uint32_t)(n) << 7)
#define F3(n) ((uint32_t)(n) << 12)
#define RS1(n) ((uint32_t)(n) << 15)
#define RS2(n) ((uint32_t)(n) << 20)
#define F7(n) ((uint32_t)(n) << 25)
#define I_TYPE(opcode, f3, rd, rs1, value) ((opcode) | RD(rd) | F3(f3) | RS1(rs1) | RS2(value))
#define S_TYPE(opcode, f3, rs1, rs2, value) \
	((opcode) | RD((value) & 31) | F3(f3) | RS1(rs1) | RS2(rs2) | F7((value) >> 5))
#define ADDI(rd, rs1, value) I_TYPE(0x13, 0, rd, rs1, value)
#define LUI(rd, value) (0x37 | RD(rd) | (uint32_t)(value))
#define AUIPC(rd) (0x17 | RD(rd))
#define ECALL 0x73

#define DOUBLE F7(1)
#define ANY_RS2 RS2(31)
/* Sets of funct3. The rounding modes are to nearest and dynamic; or all. */
#define NEAREST 0x81
#define ANY_ROUNDING 0x9f

/*
 * From the RISC-V manual's tables: fixed bits, random bits, the values of funct3, and the
 * registers.
 */
static const struct family {
	uint32_t bits, random_bits;
	uint8_t funct3;
	const char *registers; /* x or f for rd, rs1, rs2 and rs3 */
} families[] = {
	{ 0x33, F7(1), 0xff, "xxx" },
	{ 0x33 | F7(0x20), 0, 0x21, "xxx" },
	{ 0x3b, 0, 0x23, "xxx" },
	{ 0x3b | F7(0x20), 0, 0x21, "xxx" },
	{ 0x3b | F7(1), 0, 0xf1, "xxx" },
	{ 0x13, 0xfff00000, 0xdd, "xx" },
	{ 0x13, RS2(63), 0x22, "xx" },
	{ 0x13 | F7(0x20), RS2(63), 0x20, "xx" },
	{ 0x1b, 0xfff00000, 0x01, "xx" },
	{ 0x1b, ANY_RS2, 0x22, "xx" },
	{ 0x1b | F7(0x20), ANY_RS2, 0x20, "xx" },
	{ 0x37, 0xffff8000, 0xff, "x" },
	{ 0x43, 0x0c | DOUBLE, NEAREST, "ffff" },
	{ 0x53, F7(0x0c) | DOUBLE, NEAREST, "fff" },
	{ 0x53 | F7(0x2c), DOUBLE, NEAREST, "ff" },
	{ 0x53 | F7(0x10), DOUBLE, 0x07, "fff" },
	{ 0x53 | F7(0x14), DOUBLE, 0x03, "fff" },
	{ 0x53 | F7(0x20) | RS2(1), 0, NEAREST, "ff" },
	{ 0x53 | F7(0x21), 0, ANY_ROUNDING, "ff" },
	{ 0x53 | F7(0x50), DOUBLE, 0x07, "xff" },
	{ 0x53 | F7(0x60), DOUBLE | RS2(3), ANY_ROUNDING, "xf" },
	{ 0x53 | F7(0x68), DOUBLE | RS2(3), ANY_ROUNDING, "fx" },
	{ 0x53 | F7(0x70), DOUBLE, 0x03, "xf" },
	{ 0x53 | F7(0x78), DOUBLE, 0x01, "fx" },
};

static uint32_t code[16 * STEPS], length;
/* For a message: each result's instruction. */
static uint32_t origins[STEPS];

static void emit(uint32_t word)
{
	code[length++] = word;
}

/* Mostly near an edge of the integers, or of a float type with these many bits. */
static uint64_t edgy(int exponent_bits, int fraction_bits)
{
	uint64_t top = (1UL << exponent_bits) - 1, mask = (1UL << fraction_bits) - 1;
	uint64_t exponents[] = { 0,
				 1,
				 top - 1,
				 top,
				 random_bits() % top,
				 top / 2,
				 top / 2 + 31,
				 top / 2 + 63,
				 top / 2 + random_between(-3, 65),
				 top / 2 + random_between(-3, 3) };
	uint64_t fractions[] = {
		0, 1, mask, random_bits(), random_bits(), random_bits() << (fraction_bits - 3)
	};

	return (random_bits() & 1) << (exponent_bits + fraction_bits) |
	       exponents[random_bits() % countof(exponents)] << fraction_bits |
	       (fractions[random_bits() % countof(fractions)] & mask);
}

/* A third are integers, a third boxed singles, and a third doubles. */
static uint64_t any_value(size_t index)
{
	uint64_t integer = (random_bits() % 2 ? random_bits() : 1UL << 63) >> random_bits() % 64;

	if (index % 3 == 0)
		return (random_bits() % 2 ? integer : -integer) + random_between(-1, 1);
	return index % 3 == 1 ? 0xffffffff00000000 | edgy(8, 23) : edgy(11, 52);
}

/* A register to read. It mostly gets a new value, or all would soon hold zeros and NaNs. */
static uint32_t source(char file, bool is_double)
{
	uint32_t number = random_bits() % (file == 'x' ? FREE_REGISTERS : 32);
	int index = 3 * random_between(0, VALUES / 3 - 1) +
		    (random_bits() % 16 ? (file == 'f') * (1 + is_double) : random_between(0, 2));

	if (random_bits() % 4)
		emit(I_TYPE(file == 'x' ? 0x03 : 0x07, 3, number, SCRATCH, 8 * (index - VALUES)));
	return number;
}

static uint32_t any_funct3(uint8_t allowed)
{
	for (;;) {
		uint32_t funct3 = random_bits() % 8;

		if (allowed >> funct3 & 1)
			return funct3;
	}
}

static char emit_arithmetic(uint32_t rd)
{
	static const int shifts[] = { 7, 15, 20, 27 };
	const struct family *family = &families[random_bits() % countof(families)];
	uint32_t word = family->bits | (random_bits() & family->random_bits) |
			F3(any_funct3(family->funct3)) | RD(rd);
	bool narrows_or_widens = (word & 0xf800007f) == (0x53 | F7(0x20));

	for (int i = 1; family->registers[i]; i++)
		word |= source(family->registers[i], !(word & DOUBLE) == narrows_or_widens)
			<< shifts[i];
	emit(word);
	return *family->registers;
}

/* At any alignment. */
static char emit_store_and_load(uint32_t rd)
{
	bool stores_float = random_bits() % 2, loads_float = random_bits() % 2;
	uint32_t stored = source(stores_float ? 'f' : 'x', true), offset = random_bits() % 40;

	emit(S_TYPE(stores_float ? 0x27 : 0x23, any_funct3(stores_float ? 0x0c : 0x0f), SCRATCH,
		    stored, offset));
	emit(I_TYPE(loads_float ? 0x07 : 0x03, any_funct3(loads_float ? 0x0c : 0x7f), rd, SCRATCH,
		    random_bits() % 40));
	return loads_float ? 'f' : 'x';
}

/* Each may pass over one instruction. An address is made relative, since the two bases differ. */
static char emit_jump(uint32_t rd)
{
	int kind = random_between(0, 3);
	uint32_t left = source('x', false), right = source('x', false);

	if (kind == 0) {
		emit(0x6f | RD(rd) | 8 << 20);
	} else if (kind == 1 && rd) {
		emit(AUIPC(rd));
		emit(I_TYPE(0x67, 0, rd, rd, 12 + random_between(0, 1)));
	} else {
		emit(0x63 | F3(any_funct3(0xf3)) | RS1(left) | RS2(right) | 8 << 7);
		emit(ADDI(rd, rd, 1));
		return 'x';
	}
	emit(ADDI(rd, rd, 1));
	emit(0x33 | F7(0x20) | RD(rd) | RS1(rd) | RS2(CODE));
	return 'x';
}

static void emit_program(void)
{
	length = 0;
	emit(ADDI(SAVED_RA, 1, 0));
	emit(AUIPC(CODE));
	emit(LUI(RESULTS, MEMORY + PAGE));
	emit(ADDI(SCRATCH, RESULTS, -2048));
	for (uint32_t number = 0; number < FREE_REGISTERS; number++)
		emit(ADDI(number, 0, number));
	for (size_t step = 0; step < STEPS; step++) {
		uint32_t rd = random_bits() % FREE_REGISTERS, kind = random_bits() % 16;
		char file = (kind > 1 ? emit_arithmetic :
			     kind     ? emit_jump :
					emit_store_and_load)(rd);

		origins[step] = code[length - 1];
		emit(S_TYPE(file == 'x' ? 0x23 : 0x27, 3, RESULTS, rd, 0));
		emit(ADDI(RESULTS, RESULTS, 8));
	}
	emit(I_TYPE(0x67, 0, 0, SAVED_RA, 0));
}

/* A Linux program that calls the code, and writes the memory to its output. */
static const uint64_t *run_on_qemu(TEST_STATE, const void *memory)
{
	static struct {
		Elf64_Ehdr header;
		Elf64_Phdr segment;
		char rest_of_page[PAGE - sizeof(Elf64_Ehdr) - sizeof(Elf64_Phdr)];
		uint64_t memory[MEMORY_SIZE / sizeof(uint64_t)];
		uint32_t start[9], code[countof(code)];
	} file;
	const uint32_t start[countof(file.start)] = {
		0x6f | RD(1) | sizeof(file.start) << 20,
		ADDI(10, 0, STDOUT_FILENO),
		LUI(11, MEMORY),
		LUI(12, MEMORY_SIZE),
		ADDI(17, 0, 64),
		ECALL,
		ADDI(10, 0, 0),
		ADDI(17, 0, 93),
		ECALL,
	};
	const char *output, *path;
	FILE *results;

	file.header = (Elf64_Ehdr){ { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
				    ET_EXEC,
				    EM_RISCV,
				    EV_CURRENT,
				    MEMORY + MEMORY_SIZE,
				    sizeof(file.header),
				    .e_ehsize = sizeof(file.header),
				    sizeof(file.segment),
				    1 };
	file.segment = (Elf64_Phdr){ PT_LOAD,	   PF_R | PF_W | PF_X, 0,   MEMORY - PAGE, 0,
				     sizeof(file), sizeof(file),       PAGE };
	memcpy(file.memory, memory, MEMORY_SIZE);
	memcpy(file.start, start, sizeof(start));
	memcpy(file.code, code, sizeof(code));
	path = scratch_file(_metadata, "program", &file, sizeof(file));
	ASSERT_EQ(0,
		  shell(&output,
			"cd %s && chmod +x program && qemu-riscv64 program >out && mv out program",
			scratch_directory))
	TH_LOG("%s", output);

	results = fopen(path, "re");
	ASSERT_NE(NULL, results);
	EXPECT_EQ(1, fread(file.memory, MEMORY_SIZE, 1, results));
	fclose(results);
	return file.memory;
}

TEST_F_TIMEOUT(uapi, random_programs_give_what_qemu_does, 300)
{
	uint64_t *memory = shared_memory(_metadata, MEMORY, MEMORY_SIZE);
	const size_t first = PAGE / sizeof(*memory);
	struct test_stream stream = create_stream(_metadata);

	for (int round = 0; round < repeats(40, 1); round++) {
		const uint64_t *expected;

		for (size_t i = 0; i < VALUES; i++)
			memory[i] = any_value(i);
		emit_program();
		expected = run_on_qemu(_metadata, memory);
		append_launch(&stream,
			      launch_of(load_program(_metadata, code, length * sizeof(*code)), 1,
					0));
		ASSERT_EQ(0, finish(&stream));
		ASSERT_EQ(VDAVINCI_FAULT_NONE, take_fault(_metadata, &stream).fault.kind);
		for (size_t step = 0; step < STEPS; step++) {
			ASSERT_EQ(expected[first + step], memory[first + step])
			TH_LOG("round %d, step %zu: %#010x", round, step, origins[step]);
		}
	}
}

TEST_HARNESS_MAIN
