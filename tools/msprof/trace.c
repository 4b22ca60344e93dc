// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * trace.json, in Chrome's Trace Event Format. Each device is a process, with its streams as
 * threads.
 */
#include "report.h"

/* Above any pid. */
#define FIRST_DEVICE_PID 10'000'000
#define SIGNAL_BITS 14
#define US "%lu.%03lu"
#define IN_US(ns) (uint64_t)(ns) / NSEC_PER_USEC, (uint64_t)(ns) % NSEC_PER_USEC

struct place {
	uint64_t pid, tid, ns;
};

/* A recent signal; or a wait whose signal is another device's, and has not been read yet. */
struct signal {
	uint64_t address, value;
	struct place place;
	bool is_wait;
};

static struct output output;
static GHashTable *named_streams;
static struct signal *signals;
static uint64_t event_arrows;

static struct place on_host(const struct event *event)
{
	return (struct place){ event->process->header.pid, event->record.thread,
			       event->record.start_ns };
}

static struct place on_device(const struct event *event)
{
	return (struct place){ FIRST_DEVICE_PID + event->process->index * VDAVINCI_MAX_DEVICES +
				       event->record.device,
			       event->record.stream, event->record.start_ns };
}

/* The caller adds its own fields, and the closing brace. */
static void begin(char phase, const char *category, const char *name, struct place place)
{
	fprintf(output.file,
		",\n{\"ph\":\"%c\",\"cat\":\"%s\",\"name\":%s,\"pid\":%lu,\"tid\":%lu,\"ts\":" US,
		phase, category, json_quoted(name), place.pid, place.tid, IN_US(place.ns));
}

/* Frees @name. */
static void give_name(const char *kind, struct place place, char *name)
{
	begin('M', "", kind, place);
	fprintf(output.file, ",\"args\":{\"name\":%s}}", json_quoted(name));
	g_free(name);
}

static void begin_span(const char *category, const struct event *event, struct place place)
{
	begin('X', category, event->name, place);
	fprintf(output.file, ",\"dur\":" US, IN_US(duration_of(event)));
}

static void add_launch_arrow(char phase, const struct event *event, struct place place)
{
	begin(phase, "launch", "launch", place);
	fprintf(output.file, ",\"id\":\"%lu.%u.%lu\",\"bp\":\"e\"}", on_device(event).pid,
		event->record.stream, event->record.value);
}

static void add_event_arrow(struct place from, struct place to)
{
	begin('s', "event", "event", from);
	fprintf(output.file, ",\"id\":%lu}", ++event_arrows);
	begin('f', "event", "event", to);
	fprintf(output.file, ",\"id\":%lu,\"bp\":\"e\"}", event_arrows);
}

static void match_semaphore(const struct event *event)
{
	const struct vdavinci_task_record *task = event->task;
	struct signal fresh = { task->label ^ event->process->index, task->value, on_device(event),
				task->type == VDAVINCI_TASK_WAIT };
	struct signal *known =
		&signals[(fresh.address + fresh.value) * 0x9e3779b97f4a7c15 >> (64 - SIGNAL_BITS)];
	bool matches = known->address == fresh.address && known->value == fresh.value &&
		       known->is_wait != fresh.is_wait;

	/* An arrow goes to where a wait ends. */
	if (fresh.is_wait)
		fresh.place.ns = event->record.end_ns - !!duration_of(event);
	if (matches && (known->place.pid != fresh.place.pid || known->place.tid != fresh.place.tid))
		add_event_arrow(fresh.is_wait ? known->place : fresh.place,
				fresh.is_wait ? fresh.place : known->place);
	if (!matches || !fresh.is_wait)
		*known = fresh;
}

static void add_task(const struct event *event)
{
	const struct vdavinci_task_record *task = event->task;
	struct place place = on_device(event);
	bool launch = task->type == VDAVINCI_TASK_LAUNCH;

	if (g_hash_table_add(named_streams, GSIZE_TO_POINTER(place.pid << 32 | place.tid)))
		give_name("thread_name", place, g_strdup_printf("Stream %lu", place.tid));
	begin_span(launch ? "task" : "event", event, place);
	if (launch)
		fprintf(output.file,
			",\"args\":{\"kernel\":%s,\"blocks\":%u,\"flops\":%llu,\"bytes\":%llu%s}",
			json_quoted(event->detail), task->blocks, 2 * task->work.macs,
			task->work.bytes_read + task->work.bytes_written,
			task->flags & VDAVINCI_RECORD_FAILED ? ",\"failed\":true" : "");
	fputc('}', output.file);
	if (!(task->flags & VDAVINCI_RECORD_FOLLOWS))
		add_launch_arrow('f', event, place);
	if (!launch)
		match_semaphore(event);
}

static void add_free_range(const struct event *event)
{
	struct place place = on_host(event);

	for (const char *phase = "be"; *phase; phase++, place.ns = event->record.end_ns) {
		begin(*phase, "range", event->name, place);
		fprintf(output.file, ",\"id2\":{\"local\":\"%lu\"}}", event->record.value);
	}
}

void trace_add(const struct event *event)
{
	const struct profile_record *record = &event->record;

	switch ((enum profile_record_type)record->type) {
	case RECORD_CALL:
	case RECORD_NESTED_RANGE:
		begin_span(record->type == RECORD_CALL ? "api" : "range", event, on_host(event));
		fputc('}', output.file);
		break;
	case RECORD_COPY:
		begin_span("copy", event, on_host(event));
		fprintf(output.file, ",\"args\":{\"bytes\":%lu}}", record->value);
		break;
	case RECORD_FREE_RANGE:
		add_free_range(event);
		break;
	case RECORD_MARK:
		begin('i', "mark", event->name, on_host(event));
		fputc('}', output.file);
		break;
	case RECORD_SUBMIT:
		add_launch_arrow('s', event, on_host(event));
		break;
	case RECORD_TASK:
		add_task(event);
		break;
	case RECORD_MEMORY:
		begin('C', "memory", "Device memory", on_device(event));
		fprintf(output.file, ",\"args\":{\"bytes\":%lu}}", record->value);
		break;
	case RECORD_DEVICE:
		give_name("process_name", on_device(event),
			  g_strdup_printf("Device %u (%s) of %lu", record->device, event->name,
					  event->process->header.pid));
		break;
	case RECORD_TYPES:
		break;
	}
}

void trace_add_process(const struct process *process)
{
	give_name("process_name", (struct place){ process->header.pid },
		  g_strdup(process->program));
}

void trace_begin(const char *folder)
{
	output = output_open(folder, "trace.json");
	named_streams = g_hash_table_new(nullptr, nullptr);
	signals = g_new0(struct signal, 1 << SIGNAL_BITS);
	event_arrows = 0;
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
	      "{\"ph\":\"M\",\"cat\":\"\",\"name\":\"process_sort_index\",\"pid\":0,\"tid\":0,\"ts\":0,\"args\":{\"sort_index\":0}}",
	      output.file);
}

void trace_end(uint64_t dropped)
{
	fprintf(output.file, "\n],\"otherData\":{\"dropped\":%lu}}\n", dropped);
	output_close(&output);
	g_hash_table_unref(named_streams);
	g_free(signals);
}
