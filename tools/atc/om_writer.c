// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "om_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "kernels.h"
#include "options.h"
#include "source.h"
#include "uapi/vdavinci_ring.h"

#define MAX_TABLE_SIZE INT32_MAX

static struct {
	struct om_header header;
	GByteArray *section[OM_WEIGHTS];
	const char *partial; /* the file, until it is whole */
	GPtrArray *weights; /* buffers, by their offsets */
	/* What is in the file already, to its number plus one. */
	GHashTable *strings, *kernels, *binaries, *launches;
	GHashTable *weight_offsets; /* by address, since each gear has buffers of its own for a
				       literal */
} writer;

/* Returns where in the section it is. */
static size_t append(enum om_section section, const void *bytes, size_t size)
{
	size_t offset = writer.section[section]->len;

	if (offset + size > MAX_TABLE_SIZE)
		fail(BAD_MODEL, "Split the model, or list fewer dynamic sizes.",
		     "the model is oversized: its launches take more than 2 GiB");
	g_byte_array_append(writer.section[section], bytes, size);
	return offset;
}

#define APPEND(section, ...) \
	((uint32_t)(append(section, &__VA_ARGS__, sizeof(__VA_ARGS__)) / sizeof(__VA_ARGS__)))

static bool recall(GHashTable *table, const void *key, uint32_t *number)
{
	*number = GPOINTER_TO_UINT(g_hash_table_lookup(table, key)) - 1;
	return *number != UINT32_MAX;
}

static uint32_t remember(GHashTable *table, const void *key, uint32_t number)
{
	g_hash_table_insert(table, (void *)key, GUINT_TO_POINTER(number + 1));
	return number;
}

static uint32_t string(const char *text)
{
	uint32_t offset;

	return recall(writer.strings, text, &offset) ?
		       offset :
		       remember(writer.strings, text, append(OM_STRINGS, text, strlen(text) + 1));
}

static uint32_t kernel(const struct builtin *builtin)
{
	const struct builtin_file *file = builtin->file;
	struct om_kernel entry = { string(builtin->name) };
	uint32_t number;

	if (recall(writer.kernels, builtin, &number))
		return number;
	if (!recall(writer.binaries, file, &entry.binary)) {
		struct om_range code = { append(OM_CODE, file->image, file->size), file->size };

		entry.binary = remember(writer.binaries, file, APPEND(OM_BINARIES, code));
	}
	return remember(writer.kernels, builtin, APPEND(OM_KERNELS, entry));
}

static uint64_t offset_of(const struct buffer *buffer)
{
	uint64_t *total = &writer.header.section[OM_WEIGHTS].size;
	void *known;

	if (buffer->space != OM_IN_WEIGHTS)
		return buffer->offset;
	if (g_hash_table_lookup_extended(writer.weight_offsets, (void *)buffer->base, nullptr,
					 &known))
		return (uintptr_t)known;
	g_hash_table_insert(writer.weight_offsets, (void *)buffer->base, (void *)*total);
	g_ptr_array_add(writer.weights, (void *)buffer);
	*total += ALIGN(buffer->size, OM_ALIGN);
	return *total - ALIGN(buffer->size, OM_ALIGN);
}

/* Equal launches are stored once. */
static uint32_t launch(const struct op *op, const struct record *record)
{
	struct {
		struct om_launch entry;
		struct om_field fields[MAX_FIELDS];
		char args[VDAVINCI_MAX_ARGS_SIZE];
	} whole = { { string(op->node ? op->node->name : "output"), kernel(record->kernel),
		      record->launch.blockDim, record->launch.argsSize,
		      .fields = record->launch.fieldCount } };
	g_autoptr(GBytes) key = nullptr;
	uint32_t number;

	memcpy(whole.args, record->launch.args, whole.entry.args_size);
	for (size_t i = 0; i < whole.entry.fields; i++) {
		const aclextAddressField *field = &record->launch.fields[i];
		const struct buffer *buffer = field->tensor ? (const struct buffer *)field->tensor :
							      op->workspace;

		whole.fields[i] = (struct om_field){ field->offset, buffer->space };
		add_to_address(whole.args + field->offset, offset_of(buffer) - buffer->base);
	}
	key = g_bytes_new(&whole, offsetof(typeof(whole), args) + whole.entry.args_size);
	if (recall(writer.launches, key, &number))
		return number;
	whole.entry.args = append(OM_ARGUMENTS, whole.args, whole.entry.args_size);
	whole.entry.first_field =
		append(OM_FIELDS, whole.fields, whole.entry.fields * sizeof(*whole.fields)) /
		sizeof(*whole.fields);
	return remember(writer.launches, g_steal_pointer(&key), APPEND(OM_LAUNCHES, whole.entry));
}

static void add_step(GArray *steps, enum om_step_kind kind, uint32_t stream, uint32_t number)
{
	g_array_append_vals(steps, &(struct om_step){ kind, stream, number }, 1);
}

/* The operations from @first on that are in its stage. Returns the next. */
static size_t add_stage(GArray *steps, size_t first, uint32_t workers)
{
	struct op **ops = (struct op **)graph->ops->pdata;
	uint32_t streams = 0;
	size_t end = first;

	for (; end < graph->ops->len && ops[end]->stage == ops[first]->stage; end++)
		streams = max(streams, ops[end]->stream);
	for (uint32_t stream = 1; stream <= streams; stream++)
		add_step(steps, OM_FORK, stream, 0);
	for (uint32_t stream = streams + 1; stream--;) {
		for (size_t i = first; i < end; i++) {
			if (ops[i]->stream != stream)
				continue;
			[[gnu::cleanup(plan_fini)]] struct plan plan;

			op_plan(&plan, ops[i], workers);
			for (size_t j = 0, cursor = 0; j < plan.count; j++) {
				struct record record = plan_record(&plan, &cursor);

				add_step(steps, OM_LAUNCH, stream, launch(ops[i], &record));
			}
		}
	}
	for (uint32_t stream = 1; stream <= streams; stream++)
		add_step(steps, OM_JOIN, stream, 0);
	return end;
}

static size_t add_programs(uint32_t gear)
{
	size_t launches = 0;

	for (size_t i = 0; i < countof(worker_counts); i++) {
		g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct om_step));
		struct om_program program = { gear, worker_counts[i] };

		for (size_t next = 0; next < graph->ops->len;
		     progress("tiling", i * graph->ops->len + next,
			      countof(worker_counts) * graph->ops->len))
			next = add_stage(steps, next, program.workers);
		program.steps = steps->len;
		program.first_step =
			append(OM_STEPS, steps->data, steps->len * sizeof(struct om_step)) /
			sizeof(struct om_step);
		append(OM_PROGRAMS, &program, sizeof(program));
		for (size_t j = 0; !i && j < steps->len; j++)
			launches += g_array_index(steps, struct om_step, j).kind == OM_LAUNCH;
	}
	return launches;
}

static struct om_tensor describe_port(const struct port *port, aclFormat format)
{
	const struct view *view = &port->tensor->view;
	size_t formatted_rank = format == ACL_FORMAT_NCDHW || format == ACL_FORMAT_NDHWC ? 5 : 4;
	struct om_tensor tensor = { string(port->name),
				    type_to_acl(view->type),
				    view->rank == formatted_rank ? format : ACL_FORMAT_ND,
				    view->rank,
				    port->dynamic,
				    .size = port->tensor->buffer->size };

	for (size_t i = 0; i < view->rank; i++)
		tensor.dims[i] = view_size(view, i);
	return tensor;
}

void writer_begin(const char *soc, size_t gears)
{
	writer.header = (struct om_header){ .version = OM_VERSION,
					    .gears = gears,
					    .dynamism = options.dynamism };
	memcpy(writer.header.magic, OM_MAGIC, sizeof(writer.header.magic));
	g_strlcpy(writer.header.soc, soc, sizeof(writer.header.soc));
	for (size_t i = 0; i < countof(writer.section); i++)
		writer.section[i] = g_byte_array_new();
	writer.weights = g_ptr_array_new();
	writer.strings = g_hash_table_new(g_str_hash, g_str_equal);
	writer.launches = g_hash_table_new(g_bytes_hash, g_bytes_equal);
	writer.kernels = g_hash_table_new(nullptr, nullptr);
	writer.binaries = g_hash_table_new(nullptr, nullptr);
	writer.weight_offsets = g_hash_table_new(nullptr, nullptr);
}

size_t writer_add_gear(size_t gear)
{
	size_t launches = add_programs(gear);
	struct om_tensor *tensor;

	writer.header.inputs = graph->inputs->len;
	writer.header.outputs = graph->outputs->len;
	writer.header.work_size = max(writer.header.work_size, graph->work_size);
	if (!writer.section[OM_GRAPH]->len) {
		g_autofree char *text = describe_graph();

		append(OM_GRAPH, text, strlen(text));
		g_byte_array_set_size(writer.section[OM_TENSORS],
				      sizeof(*tensor) * writer.header.gears *
					      (graph->inputs->len + graph->outputs->len));
	}
	tensor = (struct om_tensor *)writer.section[OM_TENSORS]->data +
		 gear * (graph->inputs->len + graph->outputs->len);
	FOR_EACH(struct port, port, graph->inputs)
		*tensor++ = describe_port(port, options.input_format);
	FOR_EACH(struct port, port, graph->outputs)
		*tensor++ = describe_port(port, ACL_FORMAT_ND);
	return launches;
}

/* Each part is followed by zeros, up to the alignment. */
static void put(FILE *out, const void *bytes, size_t size, size_t unchecked)
{
	static const char zeros[OM_ALIGN];
	uint32_t *crc = &writer.header.checksum;

	*crc = om_checksum(om_checksum(*crc, (const char *)bytes + unchecked, size - unchecked),
			   zeros, -size % OM_ALIGN);
	fwrite(size ? bytes : zeros, 1, size, out);
	fwrite(zeros, 1, -size % OM_ALIGN, out);
}

static bool put_all(FILE *out)
{
	struct om_header *header = &writer.header;

	header->size = ALIGN(sizeof(*header), OM_ALIGN);
	for (size_t i = 0; i < OM_SECTIONS; i++) {
		header->section[i] =
			(struct om_range){ header->size, i < OM_WEIGHTS ? writer.section[i]->len :
									  header->section[i].size };
		header->size += ALIGN(header->section[i].size, OM_ALIGN);
	}
	put(out, header, sizeof(*header), offsetof(struct om_header, size));
	for (size_t i = 0; i < OM_WEIGHTS; i++)
		put(out, writer.section[i]->data ?: (const void *)"", writer.section[i]->len, 0);
	for (size_t i = 0; i < writer.weights->len; i++) {
		const struct buffer *buffer = writer.weights->pdata[i];

		put(out, (const void *)buffer->base, buffer->size, 0);
		progress("writing weights", i, writer.weights->len);
	}
	return !fseek(out, 0, SEEK_SET) && fwrite(header, sizeof(*header), 1, out) && !ferror(out);
}

static void remove_partial_file(void)
{
	if (writer.partial)
		unlink(writer.partial);
}

void writer_finish(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	char *partial = text_of("%s.XXXXXX", path);
	int fd = g_mkdir_with_parents(folder, 0777) ?
			 -1 :
			 g_mkstemp_full(partial, O_WRONLY | O_CLOEXEC, 0666);
	FILE *out = fd < 0 ? nullptr : fdopen(fd, "w");
	bool written = out && put_all(out);

	writer.partial = fd < 0 ? nullptr : partial;
	atexit(remove_partial_file);
	written &= out && !fclose(out);
	if (written && (options.json || options.dot))
		dump_model(partial);
	if (!written || rename(partial, path))
		fail(BAD_FILE, "Check the folder that --output names, and its free space.",
		     "cannot write %s: %s", path, strerror(errno));
	writer.partial = nullptr;
	say("output: %s, %.1f MB, of which %.1f MB are weights", path,
	    (double)writer.header.size / 1e6, (double)writer.header.section[OM_WEIGHTS].size / 1e6);
}
