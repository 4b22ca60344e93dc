// SPDX-License-Identifier: GPL-2.0 OR MIT
/* faulty NAME faulty|fixed. Without arguments, it lists each name and the kind of its mistake. */
#include <string.h>

#include "faulty.h"

static const char kernels[] = {
#embed "selftests/sanitizer/faulty/kernels/faulty.elf"
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's names */
extern const struct program __start_programs[], __stop_programs[];

bool is_fixed;
aclrtStream first, second;
aclrtEvent event;
float *a, *b, *c, *pinned, pageable[COUNT];

aclrtFuncHandle find_kernel(const char *name)
{
	aclrtFuncHandle function;
	aclrtBinHandle binary;

	CHECK(aclrtBinaryLoadFromData(kernels, sizeof(kernels), nullptr, &binary));
	CHECK(aclrtBinaryGetFunction(binary, name, &function));
	return function;
}

void *unwritten(size_t size)
{
	return device_memory(size);
}

void order(aclrtStream earlier, aclrtStream later)
{
	CHECK(aclrtRecordEvent(event, earlier));
	CHECK(aclrtStreamWaitEvent(later, event));
}

void wait_if_fixed(aclrtStream stream)
{
	if (is_fixed)
		CHECK(aclrtSynchronizeStream(stream));
}

aclmdlRI capture_copy(void *memory)
{
	aclmdlRI graph;

	CHECK(aclmdlRICaptureBegin(first, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	COPY(memory, a, SIZE, first);
	CHECK(aclmdlRICaptureEnd(first, &graph));
	return graph;
}

static int run(const struct program *program)
{
	CHECK(aclInit(nullptr));
	CHECK(aclrtSetDevice(0));
	CHECK(aclrtCreateStream(&first));
	CHECK(aclrtCreateStream(&second));
	CHECK(aclrtCreateEvent(&event));
	pinned = random_floats(COUNT, 1);
	a = upload(pinned, COUNT);
	b = upload(pinned, COUNT);
	c = upload(pinned, COUNT);

	program->run();

	/* Some of the mistakes are faults of the device too. */
	CHECK(aclrtSynchronizeDevice() && is_fixed);
	CHECK(aclrtDestroyEvent(event));
	CHECK(aclrtDestroyStreamForce(first));
	CHECK(aclrtDestroyStreamForce(second));
	return finish();
}

int main(int argc, char **argv)
{
	is_fixed = argc == 3 && !strcmp(argv[2], "fixed");
	for (const struct program *each = __start_programs; each < __stop_programs; each++) {
		if (argc == 1)
			printf("%s %s\n", each->name, each->kind);
		else if (!strcmp(argv[1], each->name))
			return run(each);
	}
	return argc != 1;
}
