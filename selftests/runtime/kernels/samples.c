// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Kernels for the runtime's tests. Their arguments are 64-bit words. Tests expect the #line
 * numbers.
 */
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <vdavinci/kernel.h>

void number_blocks(const uint64_t *args)
{
	((uint64_t *)args[0])[vd_block_index()] += args[1] + vd_block_index();
}

void multiply_add(const uint64_t *args)
{
	*(uint64_t *)args[0] = *(const uint64_t *)args[1] * args[2] + args[3];
}

void store_in_block_3(const uint64_t *args)
{
	if (vd_block_index() == 3)
#line 100
		*(volatile uint32_t *)args[0] = 1;
}

void copy(const uint64_t *args)
{
#line 200
	memcpy((void *)args[0], (const void *)args[1], args[2]);
	__asm__ volatile("nop");
}

void illegal(void)
{
#line 300
	__asm__ volatile(".word 0xffffffff");
}

void spin(void)
{
#line 400
	__asm__ volatile("1: j 1b");
}

void wait_for_flag(const uint64_t *args)
{
	while (!*(volatile uint64_t *)args[0])
		continue;
}

void call(const uint64_t *args)
{
#line 500
	((void (*)(void))args[0])();
	__asm__ volatile("nop");
}

void recurse(const uint64_t *args)
{
	volatile uint64_t frame[64] = { args[0] };

	if (frame[0])
		recurse((const uint64_t *)frame);
	frame[1] = 1;
}

void write_constant(void)
{
	static const int constant = 1;
	volatile int *volatile pointer = (int *)&constant;

	*pointer = 2;
}

void check(const uint64_t *args)
{
#line 600
	assert(args[0] == 1);
}

void fill_tile(const uint64_t *args)
{
	struct vdavinci_copy fill = { .shape = { 1, 1, args[1] },
				      .dst = vd_rows((void *)args[0], VDAVINCI_TYPE_U8, 0) };

#line 700
	vd_copy(&fill);
}

void dump_local_memory(const uint64_t *args)
{
	/* The stack below this frame, which nothing in this block has written. */
	memcpy((void *)args[0], (char *)__builtin_frame_address(0) - 4096 - args[1], args[1]);
	__asm__ volatile("nop");
}

void soil_local_memory(void)
{
	char tile[512 << 10];

	memset(tile, 0xa5, sizeof(tile));
	__asm__ volatile("" : : "r"(tile) : "memory");
}

struct mixed {
	int *out;
	char small;
	int16_t medium;
	double real;
	int last;
};

void add_mixed(const struct mixed *args)
{
	*args->out = args->small + args->medium + (int)args->real + args->last;
}

void print_formats(const uint64_t *args)
{
#define PRINT(...) printf(__VA_ARGS__);
#include "formats.h"
	printf("%n", (int *)args);
}

void print_lines(const uint64_t *args)
{
	for (uint64_t i = 0; i < args[0]; i++)
		printf("%1000s\n", "line");
}

void log_nonsense(const uint64_t *args)
{
	VD_ISSUE(VDAVINCI_UNIT_SCALAR, VDAVINCI_SCALAR_LOG, args, 16);
}
