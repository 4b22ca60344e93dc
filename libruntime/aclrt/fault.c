// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Puts a device's fault into words. */
#include "fault.h"

#include <stdio.h>
#include <string.h>

#include "binary.h"
#include "libruntime/common/host_memory.h"
#include "libruntime/model/model.h"
#include "region.h"
#include "uapi/vdavinci_isa.h"

#define MAX_OPERATOR_NAME 64
#define CHECK_ADDRESSES \
	"Check the kernel's addresses and sizes, and synchronise before freeing its memory."
#define READ_THE_ISA "See the limits and rules in vdavinci/vdavinci_isa.h."
#define RING_WRITTEN "Look for a stray write by the program into the stream's ring."

/* How a kind's text goes on. */
enum detail { NOTHING, ACCESS, ADDRESS, HEXADECIMAL, DECIMAL, INJECTION };

static const struct {
	const char *text;
	enum detail detail;
	const char *solution;
} kinds[] = {
	[VDAVINCI_FAULT_RING] = { "a corrupt ring", NOTHING, RING_WRITTEN },
	[VDAVINCI_FAULT_TASK] = { "an invalid task", NOTHING, RING_WRITTEN },
	[VDAVINCI_FAULT_PROGRAM] = { "a binary that was unloaded before its launch ran", NOTHING,
				     "Synchronise before aclrtBinaryUnLoad()." },
	[VDAVINCI_FAULT_UNMAPPED] = { "an invalid", ACCESS, CHECK_ADDRESSES },
	[VDAVINCI_FAULT_BOUNDS] = { "an out-of-bounds", ACCESS, CHECK_ADDRESSES },
	[VDAVINCI_FAULT_READ_ONLY] = { "a forbidden", ACCESS, "Do not write to read-only memory." },
	[VDAVINCI_FAULT_ALIGNMENT] = { "a misaligned", ACCESS,
				       "Align a tile's address to the size of its elements." },
	[VDAVINCI_FAULT_INSTRUCTION] = { "the illegal instruction", HEXADECIMAL,
					 "Look for a trap, undefined behaviour or inline assembly." },
	[VDAVINCI_FAULT_JUMP] = { "a jump to no code, at address", ADDRESS,
				  "Look for a bad function pointer, or an overwritten stack." },
	[VDAVINCI_FAULT_TRAP] = { "a trap or a failed assertion", NOTHING,
				  "See that line, and what the kernel printed." },
	[VDAVINCI_FAULT_DESCRIPTOR] = { "an invalid field in a tile descriptor, at offset", DECIMAL,
					READ_THE_ISA },
	[VDAVINCI_FAULT_TILE_SIZE] = { "a tile too large for one instruction", NOTHING,
				       READ_THE_ISA },
	[VDAVINCI_FAULT_INDEX] = { "an index outside its table:", DECIMAL, "Check the indices." },
	[VDAVINCI_FAULT_TIMEOUT] = { "a timeout; the limit, in ms, is", DECIMAL,
				     "Look for an endless loop, or call aclrtSetOpExecuteTimeOut()." },
	[VDAVINCI_FAULT_INJECTED] = { "an injected fault:", INJECTION, RESET_THE_DEVICE },
};

/* Those that fail a launch. The last two are the device's, and have their codes in a model too. */
static const struct injection {
	const char *text;
	aclError code;
	aclError code_in_model;
} injections[VDAVINCI_INJECTIONS] = {
	[VDAVINCI_INJECT_HANG] = { "a hung core", ACL_ERROR_RT_AICORE_TIMEOUT,
				   ACL_ERROR_RT_MODEL_EXECUTE },
	[VDAVINCI_INJECT_EXCEPTION] = { "a core exception", ACL_ERROR_RT_AICORE_EXCEPTION,
					ACL_ERROR_RT_MODEL_EXECUTE },
	[VDAVINCI_INJECT_ECC_UNCORRECTED] = { "an uncorrectable ECC error",
					      ACL_ERROR_RT_HBM_MULTI_BIT_ECC_ERROR,
					      ACL_ERROR_RT_HBM_MULTI_BIT_ECC_ERROR },
	[VDAVINCI_INJECT_LOSS] = { "the loss of the device", ACL_ERROR_RT_LOST_HEARTBEAT,
				   ACL_ERROR_RT_LOST_HEARTBEAT },
};

static const struct injection *injection_of(const struct vdavinci_fault *fault)
{
	return fault->kind == VDAVINCI_FAULT_INJECTED && fault->value < countof(injections) &&
			       injections[fault->value].text ?
		       &injections[fault->value] :
		       nullptr;
}

static void describe_address(const struct device *device, uint64_t address, char *text, size_t size)
{
	const char *window;

	if (address < VDAVINCI_CODE_BASE) {
		region_describe(address, device, text, size);
		return;
	}
	if (address < VDAVINCI_CONST_BASE)
		window = "in the kernel's code";
	else if (address <= VDAVINCI_CONST_BASE + VDAVINCI_MAX_CONST_SIZE)
		window = "in or near the kernel's constants";
	else if (address < VDAVINCI_STATIC_BASE)
		window = "on the stack or, after an overflow, below it";
	else
		window = "in or past the static variables, at the end of local memory";
	snprintf(text, size, "%s", window);
}

static void describe_cause(FILE *out, const struct device *device,
			   const struct vdavinci_fault *fault)
{
	char where[512];

	fputs(kinds[fault->kind].text, out);
	switch (kinds[fault->kind].detail) {
	case ACCESS:
		describe_address(device, fault->address, where, sizeof(where));
		fprintf(out, " %s of %llu bytes at address %#llx, which is %s",
			fault->flags & VDAVINCI_FAULT_WRITE ? "write" : "read", fault->size,
			fault->address, where);
		break;
	case ADDRESS:
		fprintf(out, " %#llx", fault->address);
		break;
	case HEXADECIMAL:
		fprintf(out, " 0x%08llx", fault->value);
		break;
	case DECIMAL:
		fprintf(out, " %lld", (long long)fault->value);
		break;
	case INJECTION:
		fprintf(out, " %s",
			injection_of(fault) ? injection_of(fault)->text : "an unknown one");
		break;
	case NOTHING:
		break;
	}
}

static bool is_in_model(const struct vdavinci_fault *fault)
{
	char start[sizeof(MODEL_LABEL)];

	host_memory_read_text(start, sizeof(start), fault->label);
	return !strcmp(start, MODEL_LABEL);
}

static void describe_place(FILE *out, const struct binary *binary, const char *kernel,
			   const struct vdavinci_fault *fault)
{
	char line[512], name[MAX_OPERATOR_NAME];

	/* The label has been through the ring, and its library may be gone. */
	host_memory_read_text(name, sizeof(name), fault->label);
	if (*name)
		fprintf(out, "%s's ", name);
	if (kernel)
		fprintf(out, "kernel %.256s", kernel);
	else
		fputs("a task", out);
	if (!fault->pc)
		return;
	fprintf(out, ", block %u, at ", fault->block);

	if (binary &&
	    image_place(&binary->image, fault->pc, fault->return_address, line, sizeof(line)))
		fprintf(out, "%s (pc %#llx),", line, fault->pc);
	else
		fprintf(out, "pc %#llx,", fault->pc);
}

static aclError card_code(const struct binary *binary, const char *kernel,
			  const struct vdavinci_fault *fault)
{
	bool in_model = fault->flags & VDAVINCI_FAULT_IN_CALL || is_in_model(fault);
	const struct injection *injection = injection_of(fault);
	bool cube = !binary || binary->cube;

	if (injection)
		return in_model ? injection->code_in_model : injection->code;
	if (in_model)
		return ACL_ERROR_RT_MODEL_EXECUTE;
	/* A card does queued copies and fills with its DMA engine. */
	if (kernel && !strncmp(kernel, "aclrtMem", strlen("aclrtMem")))
		return ACL_ERROR_RT_SYS_DMA;
	switch (fault->kind) {
	case VDAVINCI_FAULT_RING:
	case VDAVINCI_FAULT_TASK:
		return ACL_ERROR_RT_TS_ERROR;
	case VDAVINCI_FAULT_TIMEOUT:
		return cube ? ACL_ERROR_RT_AICORE_TIMEOUT : ACL_ERROR_RT_VECTOR_CORE_TIMEOUT;
	case VDAVINCI_FAULT_TRAP:
		return cube ? ACL_ERROR_RT_AICORE_TRAP_EXCEPTION :
			      ACL_ERROR_RT_VECTOR_CORE_TRAP_EXCEPTION;
	default:
		return cube ? ACL_ERROR_RT_AICORE_EXCEPTION : ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
	}
}

void fault_explain(const struct device *device, const struct vdavinci_stream_fault *taken,
		   struct failure *failure)
{
	const struct vdavinci_fault *fault = &taken->fault;
	HELD struct binary *binary = binary_of_program(device, fault->program);
	const char *kernel = binary_kernel_name(binary, fault->entry);
	bool known = fault->kind && fault->kind < countof(kinds);
	bool replayed = fault->flags & VDAVINCI_FAULT_IN_CALL && !is_in_model(fault);
	FILE *out = fmemopen(failure->text, sizeof(failure->text) - 1, "w");

	failure->code = card_code(binary, kernel, fault);
	failure->position = fault->position;
	if (!known)
		failure->solution = "Use the library that came with the module.";
	else if (replayed && fault->kind == VDAVINCI_FAULT_UNMAPPED)
		failure->solution =
			"Keep a graph's memory allocated for as long as it is replayed.";
	else
		failure->solution = kinds[fault->kind].solution;
	if (!out)
		return;

	describe_place(out, binary, kernel, fault);
	fprintf(out, " failed%s on device %u with ", replayed ? " in a replayed graph" : "",
		device->id);
	if (known)
		describe_cause(out, device, fault);
	else
		fprintf(out, "fault %u, which this library does not know", fault->kind);
	if (taken->count > 1)
		fprintf(out, ". %u later tasks failed too", taken->count - 1);
	fclose(out);
}
