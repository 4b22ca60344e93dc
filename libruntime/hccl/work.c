// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "work.h"

#include "uapi/vdavinci_isa.h"

#include "libruntime/common/builtin.h"
#include "watcher.h"

#define MIN_BLOCK_BYTES (128 << 10)
#define STREAMING_SIZE (8 << 20)

static const unsigned char step_elf[] = {
#embed "libruntime/hccl/kernels/step.elf"
};

static struct builtin_file file = BUILTIN_FILE(step_elf);
static struct builtin kernel = { &file, "hccl_step" };

/* Sums and products wrap alike with a sign and without. */
static const struct {
	const char *name;
	uint8_t size, tile_type, kind;
} types[HCCL_DATA_TYPE_RESERVED] = {
	[HCCL_DATA_TYPE_INT8] = { "INT8", 1, VDAVINCI_TYPE_I8 },
	[HCCL_DATA_TYPE_INT16] = { "INT16", 2, VDAVINCI_TYPE_I16 },
	[HCCL_DATA_TYPE_INT32] = { "INT32", 4, VDAVINCI_TYPE_I32 },
	[HCCL_DATA_TYPE_INT64] = { "INT64", 8, VDAVINCI_TYPE_I64 },
	[HCCL_DATA_TYPE_UINT8] = { "UINT8", 1, VDAVINCI_TYPE_U8 },
	[HCCL_DATA_TYPE_UINT16] = { "UINT16", 2, VDAVINCI_TYPE_I16, NUMBER_UNSIGNED },
	[HCCL_DATA_TYPE_UINT32] = { "UINT32", 4, VDAVINCI_TYPE_I32, NUMBER_UNSIGNED },
	[HCCL_DATA_TYPE_UINT64] = { "UINT64", 8, VDAVINCI_TYPE_I64, NUMBER_UNSIGNED },
	[HCCL_DATA_TYPE_FP16] = { "FP16", 2, VDAVINCI_TYPE_F16 },
	[HCCL_DATA_TYPE_BFP16] = { "BFP16", 2, VDAVINCI_TYPE_BF16 },
	[HCCL_DATA_TYPE_FP32] = { "FP32", 4, VDAVINCI_TYPE_F32 },
	[HCCL_DATA_TYPE_FP64] = { "FP64", 8, VDAVINCI_TYPE_NONE, NUMBER_DOUBLE },
};

static const struct {
	const char *name;
	uint8_t step;
} ops[HCCL_REDUCE_RESERVED] = {
	[HCCL_REDUCE_SUM] = { "SUM", VDAVINCI_STEP_ADD },
	[HCCL_REDUCE_PROD] = { "PROD", VDAVINCI_STEP_MUL },
	[HCCL_REDUCE_MAX] = { "MAX", VDAVINCI_STEP_MAX },
	[HCCL_REDUCE_MIN] = { "MIN", VDAVINCI_STEP_MIN },
};

size_t type_size(HcclDataType type)
{
	return types[type].size;
}

/* It may have come from another host, so nothing in it is trusted. */
char *signature_text(const struct signature *signature)
{
	static const char *const calls[CALLS] = {
		"HcclAllReduce",  "HcclReduce",		"HcclReduceScatter", "HcclBroadcast",
		"HcclAllGather",  "HcclScatter",	"HcclAlltoAll",	     "HcclAlltoAllV",
		"HcclAllGatherV", "HcclReduceScatterV", "HcclBarrier",	     "a send or receive",
	};
	GString *text = g_string_new(calls[signature->call % CALLS]);

	if (signature->call != CALL_BARRIER && signature->call != CALL_ALL_TO_ALL_V)
		g_string_append_printf(text, " of %lu %s", signature->count,
				       types[signature->type % countof(types)].name);
	if (signature->digest)
		g_string_append_printf(text, " in all, split as #%x", signature->digest);
	if (signature->op < countof(ops))
		g_string_append_printf(text, " by %s", ops[signature->op].name);
	if (signature->root != NO_ROOT)
		g_string_append_printf(text, " with root %u", signature->root);
	return g_string_free(text, false);
}

int find_span(const char *argument, const void *buffer, uint64_t first, uint64_t count,
	      HcclDataType type, struct span *span)
{
	const uint64_t most = VDAVINCI_ADDRESS_LIMIT / sizeof(uint64_t) / MAX_RANKS;

	*span = (struct span){};
	if (!count)
		return 0;
	if (!buffer)
		return FAIL(HCCL_E_PTR, "Pass a valid pointer.", "%s is NULL", argument);
	if (first > most || count > most || (uintptr_t)buffer % type_size(type))
		return FAIL(HCCL_E_PARA, "Correct the pointer or the count.",
			    "%s (%p) is not aligned for %s, or %lu elements are too many", argument,
			    buffer, types[type].name, count);
	*span = (struct span){ (char *)buffer + first * type_size(type), count * type_size(type) };
	if (aclextCheckMemory(argument, span->start, span->size))
		return FAIL(HCCL_E_PTR, "See the other message.",
			    "%s is not %lu bytes that the device reaches", argument, span->size);
	return 0;
}

/* Returns whether none of its calls is left on any stream. */
static bool count_call(struct comm *comm, aclrtStream stream, int change)
{
	intptr_t count = (intptr_t)g_hash_table_lookup(comm->streams, stream) + change;

	if (count)
		g_hash_table_insert(comm->streams, stream, (void *)count);
	else
		g_hash_table_remove(comm->streams, stream);
	return !g_hash_table_size(comm->streams);
}

static aclError queue_work(void *argument, aclrtStream stream)
{
	const struct work *work = argument;
	struct comm *comm = work->comm;
	int result;

	pthread_mutex_lock(&comm->lock);
	count_call(comm, stream, 1);
	pthread_mutex_unlock(&comm->lock);
	if (!comm->error && head_of(comm, comm->rank)->state == RANK_CLOSED)
		comm_fail(comm, HCCL_E_PARA,
			  "a graph was replayed after rank %u's communicator was destroyed",
			  comm->rank);
	result = comm->error ? 0 : work->queue(work, stream);
	if (result)
		comm_fail(comm, result, "rank %u could not queue all of %s", comm->rank,
			  work->name);
	/* A failure may have dropped only the first part. */
	if (comm->error)
		aclextStreamDiscard(stream);
	return result ? ACL_ERROR_RT_TS_ERROR : ACL_SUCCESS;
}

static const char *check_work(void *argument, aclrtStream stream)
{
	struct comm *comm = ((struct work *)argument)->comm;
	bool was_dropped;

	pthread_mutex_lock(&comm->lock);
	was_dropped = count_call(comm, stream, -1) && comm_is_busy(comm);
	pthread_mutex_unlock(&comm->lock);
	if (!comm_check(comm) && was_dropped)
		comm_fail(comm, HCCL_E_RUNTIME,
			  "a stream of rank %u was aborted or destroyed, with a call on it",
			  comm->rank);
	remote_flush(comm);
	return comm->error ? head_of(comm, comm->rank)->failure : nullptr;
}

static void release_work(void *argument)
{
	object_put(((struct work *)argument)->comm);
	g_free(argument);
}

int work_submit(struct comm *comm, struct work *work, size_t size, aclrtStream stream)
{
	static const aclextSequenceKind kind = { queue_work, check_work, release_work };
	int32_t device;

	TRY(comm_report(comm));
	TRY_ACL(aclrtGetDevice(&device));
	if (device != comm->device)
		return FAIL(HCCL_E_PARA, "Call aclrtSetDevice() first.",
			    "comm is device %d's, and device %d is current", comm->device, device);
	for (uint32_t rank = 0; !comm->is_registered && rank < comm->ranks; rank++)
		TRY(segment_register(comm->peers[rank].segment));
	comm->is_registered = true;

	work->comm = object_get(comm);
	work->name = hccl_call;
	TRY_ACL(aclextQueueSequence(hccl_call, &kind, g_memdup2(work, size), stream));
	return 0;
}

int lane_reserve(struct comm *comm, struct lane *lane, uint64_t rounds, const struct counter *done,
		 aclrtStream stream, uint64_t *before)
{
	bool is_same_stream;

	pthread_mutex_lock(&comm->lock);
	*before = atomic_fetch_add(&lane->queued, rounds);
	is_same_stream = lane->stream == stream;
	lane->stream = stream;
	pthread_mutex_unlock(&comm->lock);
	watcher_wake(comm->watcher);
	TRY_ACL(!is_same_stream && *before && aclextStreamAwaitWord(&done->value, *before, stream));
	return 0;
}

void step_begin(struct step *step, const struct comm *comm, const struct signature *signature,
		uint64_t total_size)
{
	memset(step, 0, offsetof(struct step, args.words));
	step->words = step->bytes = 0;
	step->args.signature = *signature;
	step->args.complaint = (uintptr_t)&head_of(comm, comm->rank)->complaint;
	step->args.flags = total_size >= STREAMING_SIZE ? STEP_STREAMS : 0;
}

void step_check(struct step *step, const struct comm *comm, uint32_t rank, uint32_t channel,
		uint64_t round)
{
	step->args.checks++;
	step->args.taken_round = round;
	step->args.words[step->words++] = rank;
	step->args.words[step->words++] =
		(uintptr_t)segment_slot(comm->peers[rank].segment, channel, round);
}

void step_source(struct step *step, const void *source)
{
	step->args.sources++;
	step->args.words[step->words++] = (uintptr_t)source;
}

void step_reduce(struct step *step, struct span result, void *copy)
{
	struct step_args *args = &step->args;
	const HcclReduceOp op = args->signature.op;

	args->size = types[args->signature.type].size;
	args->type = types[args->signature.type].tile_type;
	args->kind = types[args->signature.type].kind;
	if (args->kind == NUMBER_UNSIGNED && (op == HCCL_REDUCE_SUM || op == HCCL_REDUCE_PROD))
		args->kind = NUMBER_TILED;
	args->step = ops[op].step;
	args->result = (uintptr_t)result.start;
	args->result_copy = (uintptr_t)copy;
	args->count = result.size / args->size;
	step->bytes += result.size * args->sources;
}

void step_move(struct step *step, void *to, const void *from, uint64_t size)
{
	if (!size || to == from)
		return;
	memcpy(step->args.words + step->words,
	       &(struct move){ (uintptr_t)to, (uintptr_t)from, size }, sizeof(struct move));
	step->words += sizeof(struct move) / sizeof(uint64_t);
	step->args.moves++;
	step->bytes += size;
}

void step_post(struct step *step, const struct comm *comm, uint32_t channel, uint64_t round,
	       uint64_t used)
{
	step->args.signature.round = round;
	step->args.own_header =
		(uintptr_t)segment_slot(comm->peers[comm->rank].segment, channel, round);
	step->args.used = used;
}

int step_launch(const struct step *step, const struct work *work, aclrtStream stream)
{
	const struct comm *comm = work->comm;
	uint64_t blocks = step->bytes / MIN_BLOCK_BYTES;
	aclrtFuncHandle function;

	/* The host's other ranks are at the same work, on the same CPUs. */
	if (blocks > 1)
		blocks = min(blocks, aclextGetDeviceInfo()->workers /
					     (comm->ranks - __builtin_popcount(comm->remote)));
	TRY_ACL(builtin_get(&kernel, &function));
	TRY_ACL(aclextLaunchOperator(
		work->name, function, max(blocks, 1), &step->args,
		offsetof(struct step_args, words) + step->words * sizeof(uint64_t), stream));
	return 0;
}
