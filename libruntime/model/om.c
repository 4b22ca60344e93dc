// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Checks an .om file, so that its readers can trust each index and offset. */
#include "om.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "libruntime/common/util.h"
#include "uapi/vdavinci_ring.h"

#define CARD_MAGIC "IMOD"
#define CONVERT_AGAIN "Convert the ONNX model again, with this toolkit's atc."

static_assert(sizeof(struct om_header) == 272 && sizeof(struct om_tensor) == 88 &&
	      sizeof(struct om_launch) == 32);

static const size_t element_size[OM_SECTIONS] = {
	[OM_TENSORS] = sizeof(struct om_tensor), [OM_PROGRAMS] = sizeof(struct om_program),
	[OM_STEPS] = sizeof(struct om_step),	 [OM_LAUNCHES] = sizeof(struct om_launch),
	[OM_FIELDS] = sizeof(struct om_field),	 [OM_KERNELS] = sizeof(struct om_kernel),
	[OM_BINARIES] = sizeof(struct om_range),
};

[[gnu::format(printf, 4, 5)]] static bool refuse(struct om_error *error, aclError code,
						 const char *solution, const char *format, ...)
{
	va_list arguments;

	error->code = code;
	error->solution = solution;
	va_start(arguments);
	vsnprintf(error->text, sizeof(error->text), format, arguments);
	va_end(arguments);
	return false;
}

uint32_t om_checksum(uint32_t crc, const void *bytes, size_t size)
{
	return size ? crc32_z(crc, bytes, size) : crc;
}

static bool is_within(uint64_t first, uint64_t count, uint64_t total)
{
	return first <= total && count <= total - first;
}

static bool find_sections(struct om *om)
{
	const void *starts[OM_SECTIONS];

	for (size_t i = 0; i < OM_SECTIONS; i++) {
		struct om_range range = om->header->section[i];

		if (range.offset % OM_ALIGN ||
		    !is_within(range.offset, range.size, om->header->size))
			return false;
		starts[i] = (const char *)om->header + range.offset;
		om->count[i] = range.size / (element_size[i] ?: 1);
	}
	om->strings = starts[OM_STRINGS];
	om->tensors = starts[OM_TENSORS];
	om->programs = starts[OM_PROGRAMS];
	om->steps = starts[OM_STEPS];
	om->launches = starts[OM_LAUNCHES];
	om->fields = starts[OM_FIELDS];
	om->arguments = starts[OM_ARGUMENTS];
	om->kernels = starts[OM_KERNELS];
	om->binaries = starts[OM_BINARIES];
	om->code = starts[OM_CODE];
	om->graph = starts[OM_GRAPH];
	om->weights = starts[OM_WEIGHTS];
	return om->count[OM_STRINGS] && !om->strings[om->count[OM_STRINGS] - 1];
}

static bool check_tensors(const struct om *om)
{
	const struct om_header *header = om->header;
	size_t each = (size_t)header->inputs + header->outputs;

	if (max(header->inputs, header->outputs) > OM_MAX_TENSORS || !header->gears ||
	    header->gears > OM_MAX_GEARS || header->dynamism > OM_DYNAMIC_DIMS ||
	    om->count[OM_TENSORS] != header->gears * each || header->soc[sizeof(header->soc) - 1])
		return false;
	for (size_t i = 0; i < om->count[OM_TENSORS]; i++) {
		if (om->tensors[i].name >= om->count[OM_STRINGS] ||
		    om->tensors[i].rank > OM_MAX_RANK)
			return false;
	}
	return true;
}

static bool check_programs(const struct om *om)
{
	bool covered[OM_MAX_GEARS] = {};
	uint64_t steps = 0;

	for (size_t i = 0; i < om->count[OM_PROGRAMS]; i++) {
		const struct om_program *program = &om->programs[i];

		if (program->gear >= om->header->gears || program->first_step != steps)
			return false;
		steps += program->steps;
		covered[program->gear] = true;
	}
	for (size_t i = 0; i < om->count[OM_STEPS]; i++) {
		const struct om_step *step = &om->steps[i];

		if (step->kind > OM_JOIN || step->stream >= OM_MAX_STREAMS ||
		    (step->kind == OM_LAUNCH ? step->launch >= om->count[OM_LAUNCHES] :
					       !step->stream))
			return false;
	}
	return steps == om->count[OM_STEPS] && !memchr(covered, false, om->header->gears);
}

static bool check_launch(const struct om *om, const struct om_launch *launch)
{
	if (launch->name >= om->count[OM_STRINGS] || launch->kernel >= om->count[OM_KERNELS] ||
	    launch->args_size > VDAVINCI_MAX_ARGS_SIZE ||
	    launch->fields > launch->args_size / sizeof(uint64_t) ||
	    !is_within(launch->args, launch->args_size, om->count[OM_ARGUMENTS]) ||
	    !is_within(launch->first_field, launch->fields, om->count[OM_FIELDS]))
		return false;
	for (size_t i = 0; i < launch->fields; i++) {
		const struct om_field *field = &om->fields[launch->first_field + i];

		if (!is_within(field->offset, sizeof(uint64_t), launch->args_size) ||
		    field->space >= OM_FIRST_TENSOR + om->header->inputs + om->header->outputs)
			return false;
	}
	return true;
}

static bool check_code(const struct om *om)
{
	bool valid = true;

	for (size_t i = 0; i < om->count[OM_LAUNCHES]; i++)
		valid &= check_launch(om, &om->launches[i]);
	for (size_t i = 0; i < om->count[OM_KERNELS]; i++)
		valid &= om->kernels[i].name < om->count[OM_STRINGS] &&
			 om->kernels[i].binary < om->count[OM_BINARIES];
	for (size_t i = 0; i < om->count[OM_BINARIES]; i++)
		valid &=
			is_within(om->binaries[i].offset, om->binaries[i].size, om->count[OM_CODE]);
	return valid;
}

bool om_parse(struct om *om, const void *bytes, size_t size, struct om_error *error)
{
	const struct om_header *header = bytes;
	const size_t unchecked = offsetof(struct om_header, size);

	*om = (struct om){ header };
	if (size >= strlen(CARD_MAGIC) && !memcmp(bytes, CARD_MAGIC, strlen(CARD_MAGIC)))
		return refuse(error, ACL_ERROR_PARSE_MODEL, CONVERT_AGAIN,
			      "it was made by Huawei's atc, and holds a card's machine code");
	if (size < sizeof(header->magic) ||
	    memcmp(header->magic, OM_MAGIC, sizeof(header->magic)) != 0)
		return refuse(error, ACL_ERROR_PARSE_MODEL, "Convert the model with atc first.",
			      "it is not an .om file");
	if (size >= unchecked && header->version > OM_VERSION)
		return refuse(error, ACL_ERROR_PARSE_MODEL,
			      "Upgrade vdavinci, or convert the model again.",
			      "it has format version %u, and this release reads up to %d",
			      header->version, OM_VERSION);
	if (size < sizeof(*header) || size < header->size)
		return refuse(error, ACL_ERROR_PARSE_MODEL, "Copy or convert it again.",
			      "it is truncated, after %zu bytes", size);
	if (!header->version || header->size < sizeof(*header) ||
	    om_checksum(0, (const char *)bytes + unchecked, header->size - unchecked) !=
		    header->checksum)
		return refuse(error, ACL_ERROR_PARSE_MODEL, "Copy or convert it again.",
			      "it is corrupt: its checksum is wrong");
	if (!find_sections(om) || !check_tensors(om) || !check_programs(om) || !check_code(om))
		return refuse(error, ACL_ERROR_PARSE_MODEL, CONVERT_AGAIN,
			      "it is corrupt: its tables contradict each other");
	return true;
}

bool om_open(struct om *om, const char *path, struct om_error *error)
{
	static const char *const solution =
		"Check the path, which is relative to the working directory.";
	/* Non-blocking, or the open of a FIFO would wait. */
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	void *bytes = MAP_FAILED;
	struct stat status;
	bool valid;

	*om = (struct om){};
	if (fd < 0)
		return refuse(error, ACL_ERROR_INVALID_FILE, solution, "%s", strerror(errno));
	if (!fstat(fd, &status) && S_ISREG(status.st_mode))
		bytes = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (bytes == MAP_FAILED)
		return refuse(error, ACL_ERROR_INVALID_FILE, solution,
			      "it is empty, or not a regular file that can be mapped");
	valid = om_parse(om, bytes, status.st_size, error);
	om->mapped = status.st_size;
	if (!valid)
		om_close(om);
	return valid;
}

void om_close(struct om *om)
{
	if (om->mapped)
		munmap((void *)om->header, om->mapped);
	om->mapped = 0;
}
