// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <math.h>
#include <string.h>

#include "instructions.h"

#define EXECUTE(assembly, meaning)                             \
	__asm__ volatile(assembly                              \
			 : "=&r"(*result++)                    \
			 : "r"(a), "r"(b), "r"(c), "r"(memory) \
			 : "t0", "ft0", "ft1", "ft2", "ft3", "memory");

/* The arguments are a, b, c and where the results go. */
void each_instruction(const uint64_t *args)
{
	uint64_t a = args[0], b = args[1], c = args[2], *result = (uint64_t *)args[3], memory[2];

	INSTRUCTIONS(EXECUTE)
}

struct halves {
	const double *values;
	uint64_t count;
	float *results;
};

void through_halves(const struct halves *args)
{
	for (uint64_t i = 0; i < args->count; i++) {
		volatile _Float16 half = (_Float16)args->values[i];
		volatile __bf16 brain = (__bf16)args->values[i];
		volatile float single = (float)args->values[i];
		float *result = &args->results[4 * i];

		result[0] = half;
		result[1] = brain;
		half = (_Float16)single;
		brain = (__bf16)single;
		result[2] = half;
		result[3] = brain;
	}
}

/*
 * Counts its steps. Each root waits for the one before, which takes any host several nanoseconds.
 */
void without_a_jump(uint64_t *const *args)
{
	uint64_t steps = 0;
	double root = 2;

	__asm__ volatile(".rept %2; fsqrt.d %1, %1; addi %0, %0, 1; fsqrt.d %1, %1; .endr"
			 : "+r"(steps), "+f"(root)
			 : "i"(STRAIGHT_STEPS));
	*args[0] = steps;
}

static int initialised = 7;
static int zeroed[1000];
static const int squares[] = { 0, 1, 4, 9, 16, 25, 36, 49 };

static int __attribute__((noinline)) fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

/* Each block changes the statics and its arguments, and must find them unchanged. */
void plain_c(volatile uint64_t *args)
{
	int (*volatile function)(int n) = fibonacci;
	int block = (int)vd_block_index(), *result = (int *)args[0] + 8 * block;
	char text[32] = "abcdefgh";
	volatile size_t size = 6;

	result[0] = initialised++ + zeroed[999 - block / 8]++ + (int)args[1]++;
	result[1] = squares[block % 8];
	result[2] = function(block);
	result[3] = (int)vd_block_count();
	result[4] = (int)(1000 * expf((float)block / 8));
	memmove(text + 1, text, size);
	result[5] = memcmp(text, "aabcdefh", size + 3);
	result[6] = (int)strlen(text);
	result[7] = (int)floorf(sqrtf((float)block) * -10);
}
