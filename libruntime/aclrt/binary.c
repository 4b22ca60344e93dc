// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Loading kernel files, and finding their kernels. */
#include "binary.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "args.h"
#include "context.h"
#include "file.h"
#include "libruntime/common/host_memory.h"
#include "libruntime/profiler/profiler.h"

#define SERIAL_SHIFT 32

/* What aclrtCreateBinary() makes. */
struct binary_source {
	struct object object;
	const void *data;
	size_t size;
};

struct handle_table functions = HANDLE_TABLE('F');
static struct handle_table binaries = HANDLE_TABLE('B');
static struct handle_table sources = HANDLE_TABLE('b');

/* 0 if it is not loaded there. */
static uint32_t program_on(const struct binary *binary, const struct device *device)
{
	uint64_t placed = binary->placed[device->id];

	return placed >> SERIAL_SHIFT == device->serial ? (uint32_t)placed : 0;
}

aclError binary_place(struct binary *binary, const struct device *device, uint32_t *program)
{
	struct vdavinci_program_load load;
	int err;

	*program = program_on(binary, device);
	if (*program)
		return ACL_SUCCESS;

	GUARD(&binary->lock);
	*program = program_on(binary, device);
	if (*program)
		return ACL_SUCCESS;
	if (binary->unloaded)
		return FAIL_HANDLE("the function's binary", binary->object.handle);

	load = binary->image.program;
	err = REQUEST(device->connection, PROGRAM_LOAD, &load);
	if (err == -ENOSPC)
		return FAIL(ACL_ERROR_RT_OVER_LIMIT, "Unload some with aclrtBinaryUnLoad().",
			    "device %u has its limit of %d binaries", device->id,
			    VDAVINCI_MAX_PROGRAMS);
	if (err)
		return fail_request("load the kernels", err);
	*program = load.program;
	binary->placed[device->id] = device->serial << SERIAL_SHIFT | load.program;
	return ACL_SUCCESS;
}

struct binary *binary_of_program(const struct device *device, uint32_t program)
{
	FOR_EACH_HANDLE(struct binary, binary, &binaries) {
		if (program && program_on(binary, device) == program)
			return object_get(binary);
	}
	return nullptr;
}

const char *binary_kernel_name(const struct binary *binary, uint32_t entry)
{
	for (size_t i = 0; binary && i < binary->image.kernel_count; i++) {
		if (binary->image.kernels[i].entry == entry)
			return binary->image.kernels[i].name;
	}
	return nullptr;
}

static void binary_release(struct object *object)
{
	struct binary *binary = (struct binary *)object;

	FOR_EACH_HANDLE(struct device, device, &open_devices) {
		struct vdavinci_release unload = { program_on(binary, device) };

		if (unload.id)
			REQUEST(device->connection, PROGRAM_UNLOAD, &unload);
	}
	free((void *)binary->functions);
	pthread_mutex_destroy(&binary->lock);
	image_fini(&binary->image);
}

static aclError apply_option(struct binary *binary, const aclrtBinaryLoadOption *option, bool *lazy)
{
	uint32_t magic = option->value.magic;

	if (option->type == ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD) {
		*lazy = option->value.isLazyLoad;
		return ACL_SUCCESS;
	}
	if (option->type != ACL_RT_BINARY_LOAD_OPT_MAGIC)
		return FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Use only LAZY_LOAD and MAGIC.",
			    "load option %d is not supported", option->type);
	if (magic != ACL_RT_BINARY_MAGIC_ELF_AICORE && magic != ACL_RT_BINARY_MAGIC_ELF_CUBE_CORE &&
	    magic != ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Use an ACL_RT_BINARY_MAGIC_ value.",
			    "the magic option is %#x", magic);
	binary->cube = magic != ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE;
	return ACL_SUCCESS;
}

/* Takes over @bytes. */
static aclError load(char *bytes, size_t size, const char *name,
		     const aclrtBinaryLoadOptions *options, aclrtBinHandle *handle)
{
	HELD struct binary *binary = object_create(sizeof(*binary), binary_release);
	bool lazy = false;
	uint32_t program;

	if (!binary) {
		free(bytes);
		return FAIL_NO_HOST_MEMORY();
	}
	pthread_mutex_init(&binary->lock, nullptr);
	TRY(image_parse(&binary->image, bytes, size, name));
	binary->cube = binary->image.uses_cube;
	for (size_t i = 0; options && i < options->numOpt; i++) {
		REQUIRE(options->options);
		TRY(apply_option(binary, &options->options[i], &lazy));
	}

	USE_CONTEXT(context);
	if (!lazy)
		TRY(binary_place(binary, context->device, &program));
	binary->functions = (void **)calloc(binary->image.kernel_count, sizeof(*binary->functions));
	return binary->functions ? PUBLISH(&binaries, binary, handle) : FAIL_NO_HOST_MEMORY();
}

static aclError load_copy(const void *data, size_t size, const aclrtBinaryLoadOptions *options,
			  aclrtBinHandle *handle)
{
	char *bytes;

	if (size > MAX_IMAGE_SIZE)
		return FAIL(ACL_ERROR_INVALID_FILE_SIZE, "Check the length.",
			    "the data has %zu bytes, and the limit is %zu", size, MAX_IMAGE_SIZE);
	bytes = malloc(size + 1);
	if (!bytes)
		return FAIL_NO_HOST_MEMORY();
	host_memory_forget();
	if (host_memory_copy(bytes, data, size, DOUBT_FROM))
		return load(bytes, size, "the data", options, handle);
	free(bytes);
	return FAIL(ACL_ERROR_INVALID_PARAM, "Check the pointer and the length.",
		    "data (%p) is not %zu bytes of readable host memory", data, size);
}

aclError aclrtBinaryLoadFromFile(const char *binPath, aclrtBinaryLoadOptions *options,
				 aclrtBinHandle *binHandle)
{
	char *bytes;
	size_t size;

	ENTER();
	REQUIRE(binPath);
	REQUIRE(binHandle);
	TRY(file_read(binPath, MAX_IMAGE_SIZE, &bytes, &size));
	return load(bytes, size, binPath, options, binHandle);
}

aclError aclrtBinaryLoadFromData(const void *data, size_t length,
				 const aclrtBinaryLoadOptions *options, aclrtBinHandle *binHandle)
{
	ENTER();
	REQUIRE(data);
	REQUIRE(binHandle);
	return load_copy(data, length, options, binHandle);
}

static aclError create_source(const void *data, size_t size, aclrtBinary *handle)
{
	HELD struct binary_source *source = object_create(sizeof(*source), nullptr);

	REQUIRE(data);
	if (!source)
		return FAIL_NO_HOST_MEMORY();
	source->data = data;
	source->size = size;
	return PUBLISH(&sources, source, handle);
}

aclrtBinary aclrtCreateBinary(const void *data, size_t dataLen)
{
	aclrtBinary handle = nullptr;

	ENTER_OR_RETURN(nullptr);
	create_source(data, dataLen, &handle);
	return handle;
}

aclError aclrtDestroyBinary(aclrtBinary binary)
{
	ENTER();
	return RETIRE(&sources, binary);
}

aclError aclrtBinaryLoad(aclrtBinary binary, aclrtBinHandle *binHandle)
{
	ENTER();
	REQUIRE(binHandle);
	USE_HANDLE(struct binary_source, source, &sources, binary);

	return load_copy(source->data, source->size, nullptr, binHandle);
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binHandle)
{
	ENTER();
	profile_forget_names();
	HELD struct binary *binary = handle_retire(&binaries, binHandle);

	if (!binary)
		return FAIL_HANDLE("binHandle", binHandle);
	GUARD(&binary->lock);
	binary->unloaded = true;
	for (size_t i = 0; i < binary->image.kernel_count; i++)
		object_put(handle_retire(&functions, binary->functions[i]));
	args_release_binary(binary);
	return ACL_SUCCESS;
}

static void function_release(struct object *object)
{
	object_put(((struct function *)object)->binary);
}

static aclError get_function(struct binary *binary, size_t index, aclrtFuncHandle *handle)
{
	GUARD(&binary->lock);

	if (binary->unloaded)
		return FAIL_HANDLE("binHandle", binary->object.handle);
	if (!binary->functions[index]) {
		HELD struct function *function = object_create(sizeof(*function), function_release);

		if (!function)
			return FAIL_NO_HOST_MEMORY();
		function->binary = object_get(binary);
		function->kernel = &binary->image.kernels[index];
		TRY(PUBLISH(&functions, function, &binary->functions[index]));
	}
	*handle = binary->functions[index];
	return ACL_SUCCESS;
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binHandle, const char *kernelName,
				aclrtFuncHandle *funcHandle)
{
	char known[256] = "";
	size_t length = 0;

	ENTER();
	REQUIRE(kernelName);
	REQUIRE(funcHandle);
	USE_HANDLE(struct binary, binary, &binaries, binHandle);

	for (size_t i = 0; i < binary->image.kernel_count; i++) {
		const char *name = binary->image.kernels[i].name;

		if (!strcmp(name, kernelName))
			return get_function(binary, i, funcHandle);
		if (length < sizeof(known))
			length += snprintf(known + length, sizeof(known) - length, " %s", name);
	}
	return FAIL(ACL_ERROR_RT_KERNEL_LOOKUP,
		    "A kernel is a function that is not static, and in C++ is extern \"C\".",
		    "the binary has no kernel %s; it has%s", kernelName, known);
}
