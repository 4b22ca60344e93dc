// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "finding.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "internal.h"
#include "libruntime/aclrt/binary.h"
#include "libruntime/common/descriptor.h"
#include "libruntime/common/host_memory.h"
#include "libruntime/common/json_text.h"
#include "uapi/vdavinci_isa.h"

const char *const finding_names[FINDING_KINDS] = {
	[FINDING_RACE] = "race",
	[FINDING_HOST_RACE] = "host-race",
	[FINDING_BLOCK_RACE] = "block-race",
	[FINDING_LIFETIME] = "lifetime",
	[FINDING_BOUNDS] = "bounds",
	[FINDING_UNINITIALIZED] = "uninitialized",
	[FINDING_LEAK] = "leak",
	[FINDING_DEADLOCK] = "deadlock",
	[FINDING_NAN] = "nan",
};

/* The same kind at the same places. */
struct fold {
	json_t *finding; /* NULL if it is suppressed */
	uint64_t count;
};

static struct range_map folds;
static LIST(struct fold *) reported;
static uint64_t suppressed;

/* In one write, so that the lines of several processes stay whole. */
static bool log_line(const json_t *line)
{
	const char *path = secure_getenv(LOG_VARIABLE);
	struct iovec parts[] = { {}, { "\n", 1 } };
	DESCRIPTOR fd = -1;
	bool written;

	if (!path || !*path)
		return true;
	fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
	parts->iov_base = json_dumps(line, JSON_COMPACT);
	parts->iov_len = parts->iov_base ? strlen(parts->iov_base) : 0;
	written = fd >= 0 && parts->iov_len &&
		  writev(fd, parts, countof(parts)) == (ssize_t)parts->iov_len + 1;
	free(parts->iov_base);
	return written;
}

void sanitizer_fail(const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	make_printable(text);
	log_line(json_pack("{so}", "failure", json_text(text)));
	fprintf(stderr, "npu-sanitize: the tool has failed, which is no finding: %s\n", text);
	fflush(nullptr);
	_exit(EXIT_SANITIZER_FAILED);
}

static void log_or_fail(const json_t *line)
{
	if (!log_line(line))
		sanitizer_fail("cannot write %s: %s", secure_getenv(LOG_VARIABLE), strerror(errno));
}

static void describe_kernel(json_t *object, const struct party *party)
{
	const struct actor *actor = party->actor;
	char text[512];

	host_memory_read_text(text, sizeof(text), actor->label);
	if (*text)
		json_object_set_new(object, "operator", json_text(text));
	FOR_EACH_HANDLE(struct device, device, &open_devices) {
		HELD struct binary *binary = device->id == actor->device ?
						     binary_of_program(device, actor->program) :
						     nullptr;

		bool has_line = binary && party->access &&
				image_place(&binary->image, VDAVINCI_CODE_BASE + party->access->pc,
					    VDAVINCI_CODE_BASE + party->access->return_offset, text,
					    sizeof(text));

		if (has_line)
			json_object_set_new(object, "kernel_line", json_text(text));
		if (binary)
			json_object_set_new(object, "kernel",
					    json_text(binary_kernel_name(binary, actor->entry) ?:
							      "?"));
	}
}

static json_t *describe_party(const struct party *party)
{
	const struct actor *actor = party->actor;
	const struct box *box = party->access ? &party->access->box : nullptr;
	json_t *object = json_pack("{ss ss* so}", "action", party->verb, "call", actor->site->call,
				   "frames", site_frames(actor->site));

	if (actor->stream)
		json_object_update_new(object,
				       json_pack("{sI sI}", "device", (json_int_t)actor->device,
						 "stream", (json_int_t)actor->stream));
	if (box)
		json_object_update_new(object, json_pack("{so sI sI}", "address",
							 json_sprintf("%#lx", box->start), "bytes",
							 (json_int_t)min(box->run * box_runs(box),
									 box->end - box->start),
							 "runs", (json_int_t)box_runs(box)));
	if (box && actor->program)
		json_object_set_new(object, "block", json_integer(party->access->block));
	if (actor->program)
		describe_kernel(object, party);
	return object;
}

static json_t *describe(const struct finding *finding, const char *summary)
{
	const struct birth *memory = finding->memory;
	json_t *parties = json_array();
	json_t *object = json_pack("{ss ss so ss}", "kind", finding_names[finding->kind], "summary",
				   summary, "accesses", parties, "fix", finding->fix);

	for (size_t i = 0; i < MAX_PARTIES && finding->parties[i].actor; i++)
		json_array_append_new(parties, describe_party(&finding->parties[i]));
	if (memory)
		json_object_set_new(object, "memory",
				    json_pack("{ss so sI sI ss* so}", "kind", memory->kind,
					      "address", json_sprintf("%#lx", memory->address),
					      "size", (json_int_t)memory->size, "offset",
					      (json_int_t)(finding->address - memory->address),
					      "call", memory->site->call, "frames",
					      site_frames(memory->site)));
	return checked(object);
}

/*
 * A call's kernels are not told apart, unless they are the program's own: those by their lines in
 * @described, or without that by their instructions.
 */
static uint64_t key_of(const struct finding *finding, const json_t *described)
{
	uint64_t key = mix(mix(1, !described), finding->kind);

	for (size_t i = 0; i < MAX_PARTIES && finding->parties[i].actor; i++) {
		const struct party *party = &finding->parties[i];
		const char *line = json_string_value(json_object_get(
			json_array_get(json_object_get(described, "accesses"), i), "kernel_line"));
		uint64_t place = party->access && !described ? party->access->pc : 0;

		/* A sum, since either of two may come first. */
		key += mix(mix(0, (uintptr_t)party->actor->site),
			   line ? (uintptr_t)intern_text(line) : place);
	}
	return key;
}

bool report(const struct finding *finding, const char *summary, ...)
{
	const uint64_t quick_key = key_of(finding, nullptr);
	struct fold *fold = range_map_find(&folds, quick_key);
	json_auto_t *object = nullptr;
	va_list arguments;
	char text[256];
	uint64_t key;

	if (!fold) {
		va_start(arguments);
		vsnprintf(text, sizeof(text), summary, arguments);
		va_end(arguments);
		object = describe(finding, text);
		key = key_of(finding, object);
		fold = range_map_find(&folds, key);
		if (!fold)
			insert(&folds, key, key, fold = NEW(struct fold));
		insert(&folds, quick_key, quick_key, fold);
	}
	if (fold->count++)
		return fold->finding;
	if (is_suppressed(finding->kind, object)) {
		suppressed++;
		return false;
	}
	APPEND(reported) = fold;
	json_object_update_new(object, json_pack("{si sI si}", "pid", getpid(), "number",
						 (json_int_t)reported.count, "count", 1));
	fold->finding = json_incref(object);
	print_finding(object);
	log_or_fail(object);
	return true;
}

bool findings_finish(uint64_t descriptors)
{
	FOR_EACH_IN(fold, reported) {
		if ((*fold)->count == 1)
			continue;
		fprintf(stderr, "npu-sanitize: finding %zu came %lu times\n",
			(size_t)(fold - reported.items) + 1, (*fold)->count);
		json_object_set_new((*fold)->finding, "count",
				    json_integer((json_int_t)(*fold)->count));
		log_or_fail((*fold)->finding);
	}
	if (reported.count || suppressed || descriptors)
		fprintf(stderr,
			"npu-sanitize: process %d: %zu finding%s, %lu suppressed; %lu descriptors were not destroyed\n",
			getpid(), reported.count, reported.count == 1 ? "" : "s", suppressed,
			descriptors);
	return reported.count;
}
