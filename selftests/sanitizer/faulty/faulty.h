/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Small programs with one mistake each. With is_fixed, each is its own corrected twin. */
#ifndef FAULTY_H
#define FAULTY_H

#include <acl/acl_ext.h>

#include "examples/sums.h"

enum { COUNT = 1000, SIZE = COUNT * sizeof(float) };

struct program {
	const char *name, *kind;
	void (*run)(void);
};

#define PROGRAM(name, kind)                                                                   \
	static void name(void);                                                               \
	[[gnu::used, gnu::section("programs"),                                                \
	  gnu::aligned(8)]] static const struct program name##_entry = { #name, kind, name }; \
	[[gnu::noinline]] static void name(void)

/* A report has to name this line. */
#define BLAME(...) (printf("blame %s:%d\n", __FILE__, __LINE__), __VA_ARGS__)

/* Made before each program, which finds @a, @b and @c written. The streams are waited for after. */
extern bool is_fixed;
extern aclrtStream first, second;
extern aclrtEvent event;
extern float *a, *b, *c, *pinned, pageable[COUNT];

/* Macros, so that the line of the call is the program's. */
#define FILL(memory, size, stream) CHECK(aclrtMemsetAsync(memory, size, 0, size, stream))
#define COPY(to, from, size, stream) \
	CHECK(aclrtMemcpyAsync(to, size, from, size, ACL_MEMCPY_DEFAULT, stream))
#define COPY_NOW(to, from, size) CHECK(aclrtMemcpy(to, size, from, size, ACL_MEMCPY_DEFAULT))
#define LAUNCH(kernel, blocks, ...)                                                         \
	CHECK(aclrtLaunchKernel(find_kernel(#kernel), blocks, (uint64_t[3]){ __VA_ARGS__ }, \
				sizeof(uint64_t[3]), first))
#define WORD(pointer) ((uintptr_t)(pointer))

aclrtFuncHandle find_kernel(const char *name);
void *unwritten(size_t size);
/* What follows on @later comes after what @earlier has. */
void order(aclrtStream earlier, aclrtStream later);
void wait_if_fixed(aclrtStream stream);
/* A graph that copies @a to @memory. */
aclmdlRI capture_copy(void *memory);

#endif
