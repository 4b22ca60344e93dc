// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code: ordinary scalar loops. Each has 64 KiB of device memory. */
#include <stdint.h>

#define WORDS 4096
#define SIDE 48

struct args {
	void *memory;
	uint64_t rounds;
};

void hash(const struct args *args)
{
	uint64_t state = 1;

	for (uint64_t i = 0; i < args->rounds * 16384; i++) {
		state += 0x9e3779b97f4a7c15;
		state = (state ^ state >> 30) * 0xbf58476d1ce4e5b9;
		state ^= state >> 27;
	}
	*(uint64_t *)args->memory = state;
}

/* Local memory, and branches that depend on the data. */
void sort(const struct args *args)
{
	uint32_t values[256], seed = 1;

	for (uint64_t round = 0; round < args->rounds; round++) {
		for (int i = 0, slot; i < 256; i++) {
			seed = seed * 1664525 + 1013904223;
			for (slot = i; slot && values[slot - 1] > seed; slot--)
				values[slot] = values[slot - 1];
			values[slot] = seed;
		}
		*(uint32_t *)args->memory += values[128];
	}
}

void saxpy(const struct args *args)
{
	float *x = args->memory, *y = x + WORDS;

	for (uint64_t round = 0; round < 4 * args->rounds; round++) {
		for (int i = 0; i < WORDS; i++)
			y[i] += 0.5F * x[i];
	}
}

void naive_matmul(const struct args *args)
{
	float (*a)[SIDE] = args->memory, (*b)[SIDE] = a + SIDE, (*c)[SIDE] = b + SIDE;

	for (uint64_t row = 0; row < 8 * args->rounds; row++) {
		for (int column = 0; column < SIDE; column++) {
			float sum = 0;

			for (int k = 0; k < SIDE; k++)
				sum += a[row % SIDE][k] * b[k][column];
			c[row % SIDE][column] = sum;
		}
	}
}
