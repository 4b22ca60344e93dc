/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The .om file, which atc writes and aclmdl reads. Documentation/om-format.md specifies it. */
#ifndef OM_H
#define OM_H

#include <acl/acl_base.h>

#define OM_MAGIC "\x89VDVOM\r\n"
#define OM_VERSION 1
#define OM_ALIGN 64
#define OM_MAX_RANK 8
#define OM_MAX_STREAMS 4
#define OM_MAX_GEARS 100
#define OM_MAX_TENSORS 4096 /* inputs, and outputs */
/* A model for every chip whose name starts with this. */
#define OM_ANY_910 "Ascend910"

enum om_section {
	OM_STRINGS,
	OM_TENSORS, /* for each gear, the inputs and then the outputs */
	OM_PROGRAMS,
	OM_STEPS,
	OM_LAUNCHES,
	OM_FIELDS,
	OM_ARGUMENTS,
	OM_KERNELS,
	OM_BINARIES,
	OM_CODE,
	OM_GRAPH, /* JSON, for people and tools */
	OM_WEIGHTS,
	OM_SECTIONS
};

/* What chooses a gear: one set of input shapes. */
enum om_dynamism { OM_STATIC, OM_DYNAMIC_BATCH, OM_DYNAMIC_IMAGE, OM_DYNAMIC_DIMS };

struct om_range {
	uint64_t offset;
	uint64_t size;
};

struct om_header {
	char magic[8];
	uint32_t version;
	uint32_t checksum; /* CRC-32 of all that follows this field */
	uint64_t size;
	uint64_t work_size;
	char soc[32];
	uint32_t inputs;
	uint32_t outputs;
	uint32_t gears;
	uint32_t dynamism;
	struct om_range section[OM_SECTIONS];
};

/* A name is an offset in the strings. */
struct om_tensor {
	uint32_t name;
	int32_t type; /* aclDataType */
	int32_t format; /* aclFormat */
	uint16_t rank;
	uint16_t dynamic; /* a bit for each dimension that the gears choose */
	int64_t dims[OM_MAX_RANK];
	uint64_t size;
};

/* The steps of one gear, tiled for so many workers. */
struct om_program {
	uint32_t gear;
	uint32_t workers;
	uint32_t first_step;
	uint32_t steps;
};

/* At a fork, @stream waits for stream 0; at a join, the reverse. */
enum om_step_kind { OM_LAUNCH, OM_FORK, OM_JOIN };

struct om_step {
	uint16_t kind;
	uint16_t stream;
	uint32_t launch;
};

struct om_launch {
	uint32_t name;
	uint32_t kernel;
	uint32_t blocks;
	uint32_t args_size;
	uint64_t args; /* an offset in the arguments */
	uint32_t first_field;
	uint32_t fields;
};

/* The inputs follow these, and then the outputs. */
enum om_space { OM_IN_WEIGHTS, OM_IN_WORK, OM_FIRST_TENSOR };

/* 64 bits of the arguments, to which the address of a space is added. */
struct om_field {
	uint32_t offset;
	uint32_t space;
};

struct om_kernel {
	uint32_t name;
	uint32_t binary; /* an index of the binaries, each a range of the code */
};

/* A file that has been checked. */
struct om {
	const struct om_header *header;
	const char *strings;
	const struct om_tensor *tensors;
	const struct om_program *programs;
	const struct om_step *steps;
	const struct om_launch *launches;
	const struct om_field *fields;
	const char *arguments;
	const struct om_kernel *kernels;
	const struct om_range *binaries;
	const char *code;
	const char *graph;
	const char *weights;
	size_t count[OM_SECTIONS]; /* of each one's elements */
	size_t mapped; /* bytes, by om_open() */
};

struct om_error {
	aclError code;
	const char *solution;
	char text[512];
};

/* Each fills @error if it returns false. @bytes is aligned to 8, and has to outlast @om. */
bool om_parse(struct om *om, const void *bytes, size_t size, struct om_error *error);
bool om_open(struct om *om, const char *path, struct om_error *error);
void om_close(struct om *om);

/* Continues @crc. */
uint32_t om_checksum(uint32_t crc, const void *bytes, size_t size);

static inline const struct om_tensor *om_gear(const struct om *om, size_t gear)
{
	return om->tensors + gear * (om->header->inputs + om->header->outputs);
}

#endif
