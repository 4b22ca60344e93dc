/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef SELFTESTS_SAMPLES_H
#define SELFTESTS_SAMPLES_H

#include "selftests/common/acl.h"

static const unsigned char samples_elf[] = {
#embed "selftests/runtime/kernels/samples.elf"
};

#define SAMPLE(name) KERNEL(samples_elf, name)

/* No sample uses the cube. */
#define EXCEPTION ACL_ERROR_RT_VECTOR_CORE_EXCEPTION

/* A launch of several blocks on the default stream gives the right result. */
static inline void expect_device_works(TEST_STATE)
{
	uint64_t *numbers = pinned_memory(_metadata, 5 * sizeof(*numbers));

	ASSERT_OK(RUN(SAMPLE("number_blocks"), 5, WORD(numbers), 10));
	for (int i = 0; i < 5; i++)
		EXPECT_EQ(10 + i, numbers[i]);
	ASSERT_OK(aclrtFreeHost(numbers));
}

#endif
