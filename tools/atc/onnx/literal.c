// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The numbers of an ONNX tensor: in the message, or in a file beside it. */
#include "literal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/atc/device.h"

#define ONNX_DOUBLE 11

struct element_type onnx_element_type(int64_t number)
{
	static const struct element_type types[] = {
		{ 0, "undefined" },   { F32, "float" }, { U8, "uint8" },    { I8, "int8" },
		{ 0, "uint16" },      { I16, "int16" }, { I32, "int32" },   { I64, "int64" },
		{ 0, "string" },      { BOOL, "bool" }, { F16, "float16" }, { F32, "double" },
		{ 0, "uint32" },      { 0, "uint64" },	{ 0, "complex64" }, { 0, "complex128" },
		{ BF16, "bfloat16" },
	};

	return (uint64_t)number < countof(types) ?
		       types[number] :
		       (struct element_type){
			       0, "a type of 8 bits or less other than int8 and uint8"
		       };
}

static const char *external_field(const Onnx__Tensor *tensor, const char *key)
{
	for (size_t i = 0; i < tensor->n_external_data; i++) {
		if (!g_strcmp0(tensor->external_data[i]->key, key))
			return tensor->external_data[i]->value;
	}
	return nullptr;
}

static uint64_t external_number(const Onnx__Tensor *tensor, const char *key, uint64_t otherwise)
{
	const char *text = external_field(tensor, key);

	if (text && !g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, &otherwise, nullptr))
		fail(BAD_MODEL, EXPORT_AGAIN, "tensor \"%s\" has the external %s \"%s\"",
		     tensor->name, key, text);
	return otherwise;
}

static bool is_inside(const char *path, const char *folder)
{
	return g_str_has_prefix(path, folder) &&
	       (path[strlen(folder)] == '/' || !strcmp(folder, "/"));
}

/*
 * By its name first, so that a model cannot learn which files exist elsewhere; then by its links.
 */
static int open_external(const Onnx__Tensor *tensor, const char *folder, const char *location)
{
	g_autofree char *named = g_canonicalize_filename(location, folder);
	g_autofree char *real = is_inside(named, folder) ? realpath(named, nullptr) : nullptr;
	int fd;

	if (!is_inside(real ?: named, folder))
		fail(BAD_MODEL,
		     "Put the weights in the model's folder, as files and not as links to elsewhere.",
		     "the external data of \"%s\", at \"%s\", leaves the model's folder",
		     tensor->name, location);
	fd = real ? open(real, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC) : -1;
	if (fd < 0)
		fail(BAD_FILE, "Keep the weights' file beside the model.",
		     "cannot open %s, for tensor \"%s\": %s", named, tensor->name, strerror(errno));
	return fd;
}

static void *read_external(const Onnx__Tensor *tensor, const char *folder, size_t size)
{
	const char *location = external_field(tensor, "location") ?: "";
	uint64_t offset = external_number(tensor, "offset", 0);
	int fd = open_external(tensor, folder, location);
	struct stat status;
	char *data;

	if (external_number(tensor, "length", size) != size || fstat(fd, &status) ||
	    !S_ISREG(status.st_mode) || offset + size > (uint64_t)status.st_size)
		fail(BAD_MODEL, EXPORT_AGAIN,
		     "\"%s\" is truncated, or does not have the %zu bytes of tensor \"%s\"",
		     location, size, tensor->name);
	data = device_memory(size);
	for (ssize_t done = 0, got; (size_t)done < size; done += got) {
		got = pread(fd, data + done, size - done, (off_t)offset + done);
		if (got <= 0)
			fail(BAD_FILE, EXPORT_AGAIN, "cannot read \"%s\"", location);
	}
	close(fd);
	return data;
}

static void *read_inline(const Onnx__Tensor *tensor, size_t count, size_t size)
{
	/* Narrow types come as int32 each, of which the low bytes count. */
	const struct {
		const void *values;
		size_t bytes, step;
	} lists[] = {
		{ tensor->raw_data.data, tensor->raw_data.len, size },
		{ tensor->float_data, tensor->n_float_data * sizeof(float), sizeof(float) },
		{ tensor->int32_data, tensor->n_int32_data * sizeof(int32_t), sizeof(int32_t) },
		{ tensor->int64_data, tensor->n_int64_data * sizeof(int64_t), sizeof(int64_t) },
		{ tensor->double_data, tensor->n_double_data * sizeof(double), sizeof(double) },
	};

	for (size_t i = 0; count && i < countof(lists); i++) {
		char *data;

		if (lists[i].step < size || lists[i].bytes != count * lists[i].step)
			continue;
		data = device_memory(count * size);
		if (lists[i].step == size)
			return memcpy(data, lists[i].values, count * size);
		for (size_t j = 0; j < count; j++)
			memcpy(data + j * size, (const char *)lists[i].values + j * lists[i].step,
			       size);
		return data;
	}
	if (count)
		fail(BAD_MODEL, EXPORT_AGAIN,
		     "tensor \"%s\" does not have the %zu numbers of its shape", tensor->name,
		     count);
	return device_memory(0);
}

size_t read_literal(struct literal *literal, Onnx__Tensor *tensor, const char *folder)
{
	bool doubles = tensor->data_type == ONNX_DOUBLE;
	int64_t count = 1;
	size_t size;

	tensor->name = tensor->name ?: text_of("%s", "");
	*literal = (struct literal){ tensor->name, onnx_element_type(tensor->data_type),
				     tensor->n_dims, tensor->dims };
	for (size_t i = 0; i < tensor->n_dims; i++) {
		if (tensor->dims[i] < 0 || ckd_mul(&count, count, tensor->dims[i]) ||
		    count > MAX_ELEMENTS)
			fail(BAD_MODEL, EXPORT_AGAIN,
			     "tensor \"%s\" is oversized: it has a negative size, or more than %ld elements",
			     tensor->name, MAX_ELEMENTS);
	}
	size = doubles ? sizeof(double) : vdavinci_type_size(literal->element.type);
	if (!size)
		return 0;
	literal->data = tensor->data_location ? read_external(tensor, folder, count * size) :
						read_inline(tensor, count, size);
	g_clear_pointer(&tensor->raw_data.data, free);
	for (int64_t i = 0; doubles && i < count; i++) {
		double wide;

		memcpy(&wide, (char *)literal->data + i * sizeof(wide), sizeof(wide));
		memcpy((char *)literal->data + i * sizeof(float), &(float){ (float)wide },
		       sizeof(float));
	}
	return count * size;
}
