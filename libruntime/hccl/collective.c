// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Every collective is a series of rounds. In each, a rank fills a slot, posts it, waits until all
 * have posted, and takes from their slots. A rank that has posted round n is done with round n - 1,
 * so two slots are enough.
 */
#include "work.h"

#define LINE 64
/* From here on, each rank reduces only its own part of an all-reduce. */
#define SPLIT_SIZE (32 << 10)
/* Leaves rounds enough for the ranks to overlap, and their slots in the caches. */
#define ROUND_SIZE (512 << 10)
#define MAX_SHORT_ROUNDS 64

struct exchange {
	struct work work;
	struct signature signature;
	bool is_shared; /* all ranks get out[own rank]; else each has a lane of the slot */
	bool returns_result; /* to the others, one round later, in the lane of its own rank */
	uint64_t longest; /* of any rank's spans */
	struct span result; /* of a reduction over what each rank has for this one */
	struct span out[MAX_RANKS], in[MAX_RANKS];
};

/* One launch. It takes piece @index - 1, which was posted in @round - 1, and posts piece @index. */
struct turn {
	const struct exchange *exchange;
	const struct comm *comm;
	uint64_t width, index, round;
	struct step step;
};

static char *lane_of(const struct turn *turn, uint32_t owner, uint32_t reader, uint64_t round)
{
	return slot_data(turn->comm, owner, COLLECTIVE, round) +
	       (turn->exchange->is_shared ? 0 : reader * turn->width);
}

static struct span piece(const struct turn *turn, struct span whole, uint64_t age)
{
	return turn->index < age ? (struct span){} :
				   span_part(whole, (turn->index - age) * turn->width, turn->width);
}

static void reduce(struct turn *turn)
{
	const struct exchange *exchange = turn->exchange;
	const struct span result = piece(turn, exchange->result, 1);
	const uint32_t own = turn->comm->rank;

	if (!result.size)
		return;
	for (uint32_t rank = 0; rank < turn->comm->ranks; rank++)
		step_source(&turn->step, rank == own ? piece(turn, exchange->out[own], 1).start :
						       lane_of(turn, rank, own, turn->round - 1));
	if (exchange->returns_result)
		step_reduce(&turn->step,
			    (struct span){ lane_of(turn, own, own, turn->round), result.size },
			    result.start);
	else
		step_reduce(&turn->step, result, nullptr);
}

static void take(struct turn *turn)
{
	const struct exchange *exchange = turn->exchange;
	const uint32_t own = turn->comm->rank;

	FOR_EACH_RANK(rank, others(turn->comm))
		step_check(&turn->step, turn->comm, rank, COLLECTIVE, turn->round - 1);
	reduce(turn);
	FOR_EACH_RANK(rank, others(turn->comm)) {
		const struct span to =
			piece(turn, exchange->in[rank], 1 + exchange->returns_result);

		step_move(&turn->step, to.start,
			  lane_of(turn, rank, exchange->returns_result ? rank : own,
				  turn->round - 1),
			  to.size);
	}
}

static void post(struct turn *turn)
{
	const struct exchange *exchange = turn->exchange;
	const struct comm *comm = turn->comm;
	const char *start = lane_of(turn, comm->rank, 0, turn->round);
	uint64_t used = exchange->returns_result ? (comm->rank + 1) * turn->width : 0;

	FOR_EACH_RANK(rank, exchange->is_shared ? 1U << comm->rank : others(comm)) {
		const struct span from = piece(turn, exchange->out[rank], 0);
		char *lane = lane_of(turn, comm->rank, rank, turn->round);

		step_move(&turn->step, lane, from.start, from.size);
		used = from.size ? max(used, lane + from.size - start) : used;
	}
	step_post(&turn->step, comm, COLLECTIVE, turn->round, used);
}

static int queue_turn(struct turn *turn, bool posts, aclrtStream stream)
{
	const struct exchange *exchange = turn->exchange;
	const struct comm *comm = turn->comm;
	struct segment_head *head = head_of(comm, comm->rank);
	/*
	 * In place, this may be what another piece comes from, or goes to. So it has that one's
	 * turn.
	 */
	const struct span own = piece(turn, exchange->in[comm->rank], !exchange->is_shared);

	step_begin(&turn->step, comm, &exchange->signature,
		   exchange->longest * (exchange->is_shared ? 1 : comm->ranks));
	if (turn->index)
		take(turn);
	step_move(&turn->step, own.start,
		  piece(turn, exchange->out[comm->rank], !exchange->is_shared).start, own.size);
	if (posts)
		post(turn);
	TRY(step_launch(&turn->step, &exchange->work, stream));
	if (!posts) {
		TRY_ACL(aclextStreamSignalWord(&head->taken[COLLECTIVE].value, turn->round - 1,
					       stream));
		return 0;
	}
	TRY_ACL(aclextStreamSignalWord(&head->posted[COLLECTIVE].value, turn->round, stream));
	FOR_EACH_RANK(rank, others(comm))
		TRY_ACL(aclextStreamAwaitWord(&head_of(comm, rank)->posted[COLLECTIVE].value,
					      turn->round, stream));
	return 0;
}

static int queue_exchange(const struct work *work, aclrtStream stream)
{
	const struct exchange *exchange = (const struct exchange *)work;
	struct comm *comm = work->comm;
	const uint64_t lanes = exchange->is_shared ? 1 : comm->ranks,
		       size = min(max(ROUND_SIZE, exchange->longest * lanes / MAX_SHORT_ROUNDS),
				  slot_size(comm->ranks, COLLECTIVE));
	struct turn turn;
	uint64_t rounds, before;

	turn.exchange = exchange;
	turn.comm = comm;
	turn.width = min(ALIGN_DOWN(size / lanes, LINE), ALIGN(max(exchange->longest, 1), LINE));
	rounds = max(DIV_ROUND_UP(exchange->longest, turn.width), 1) + exchange->returns_result;
	TRY(lane_reserve(comm, &comm->collectives, rounds,
			 &head_of(comm, comm->rank)->taken[COLLECTIVE], stream, &before));
	for (turn.index = 0; turn.index <= rounds; turn.index++) {
		turn.round = before + turn.index + 1;
		TRY(queue_turn(&turn, turn.index < rounds, stream));
	}
	return 0;
}

int queue_agreement(const struct work *work, const struct signature *signature, aclrtStream stream)
{
	return queue_exchange(&(struct exchange){ *work, *signature }.work, stream);
}

static int submit(struct comm *comm, struct exchange *exchange, aclrtStream stream)
{
	exchange->work.queue = queue_exchange;
	return work_submit(comm, &exchange->work, sizeof(*exchange), stream);
}

/* Declares @found, and @exchange for spans of @count elements. */
#define BEGIN(call, count, type, op, root, shares)                                       \
	ENTER();                                                                         \
	USE_COMM(found, comm);                                                           \
	REQUIRE_BELOW(type, HCCL_DATA_TYPE_RESERVED);                                    \
	struct exchange exchange = { .signature = { 0, count, 0, call, type, op, root }, \
				     .is_shared = (shares),                              \
				     .longest = (count) * type_size(type) }

/* A span of @count elements for each rank, end to end. */
static int find_spans(const struct comm *comm, const char *argument, const void *buffer,
		      uint64_t count, HcclDataType type, struct span *spans)
{
	for (uint32_t rank = 0; rank < comm->ranks; rank++)
		TRY(find_span(argument, buffer, rank * count, count, type, &spans[rank]));
	return 0;
}

/*
 * The same, with counts and displacements. @own_count is what the call gives for this rank apart.
 */
static int find_uneven_spans(const struct comm *comm, struct exchange *exchange,
			     const char *argument, const void *buffer, const uint64_t *counts,
			     const uint64_t *displacements, uint64_t own_count, struct span *spans)
{
	struct signature *signature = &exchange->signature;

	REQUIRE(counts);
	REQUIRE(displacements);
	if (counts[comm->rank] != own_count)
		return FAIL(HCCL_E_PARA, "Make them equal.",
			    "the count is %lu, and the counts have %lu for this rank", own_count,
			    counts[comm->rank]);
	for (uint32_t rank = 0; rank < comm->ranks; rank++) {
		TRY(find_span(argument, buffer, displacements[rank], counts[rank], signature->type,
			      &spans[rank]));
		exchange->longest = max(exchange->longest, spans[rank].size);
		signature->count += counts[rank];
		signature->digest =
			(signature->digest + g_int64_hash(&counts[rank])) * 0x9e3779b1 + 1;
	}
	return 0;
}

HcclResult HcclAllReduce(void *sendBuf, void *recvBuf, uint64_t count, HcclDataType dataType,
			 HcclReduceOp op, HcclComm comm, aclrtStream stream)
{
	BEGIN(CALL_ALL_REDUCE, count, dataType, op, NO_ROOT, true);
	struct span from, to;

	REQUIRE_BELOW(op, HCCL_REDUCE_RESERVED);
	TRY(find_span("sendBuf", sendBuf, 0, count, dataType, &from));
	TRY(find_span("recvBuf", recvBuf, 0, count, dataType, &to));
	if (from.size < SPLIT_SIZE || found->ranks == 1) {
		exchange.out[found->rank] = from;
		exchange.result = to;
		return submit(found, &exchange, stream);
	}
	exchange.is_shared = false;
	exchange.returns_result = true;
	exchange.longest = ALIGN(DIV_ROUND_UP(from.size, found->ranks), LINE);
	for (uint32_t rank = 0; rank < found->ranks; rank++) {
		exchange.out[rank] = span_part(from, rank * exchange.longest, exchange.longest);
		*(rank == found->rank ? &exchange.result : &exchange.in[rank]) =
			span_part(to, rank * exchange.longest, exchange.longest);
	}
	return submit(found, &exchange, stream);
}

HcclResult HcclReduce(void *sendBuf, void *recvBuf, uint64_t count, HcclDataType dataType,
		      HcclReduceOp op, uint32_t root, HcclComm comm, aclrtStream stream)
{
	BEGIN(CALL_REDUCE, count, dataType, op, root, true);

	REQUIRE_BELOW(op, HCCL_REDUCE_RESERVED);
	REQUIRE_BELOW(root, found->ranks);
	TRY(find_span("sendBuf", sendBuf, 0, count, dataType, &exchange.out[found->rank]));
	if (root == found->rank)
		TRY(find_span("recvBuf", recvBuf, 0, count, dataType, &exchange.result));
	return submit(found, &exchange, stream);
}

HcclResult HcclReduceScatter(void *sendBuf, void *recvBuf, uint64_t recvCount,
			     HcclDataType dataType, HcclReduceOp op, HcclComm comm,
			     aclrtStream stream)
{
	BEGIN(CALL_REDUCE_SCATTER, recvCount, dataType, op, NO_ROOT, false);

	REQUIRE_BELOW(op, HCCL_REDUCE_RESERVED);
	TRY(find_spans(found, "sendBuf", sendBuf, recvCount, dataType, exchange.out));
	TRY(find_span("recvBuf", recvBuf, 0, recvCount, dataType, &exchange.result));
	return submit(found, &exchange, stream);
}

HcclResult HcclReduceScatterV(const void *sendBuf, const void *sendCounts, const void *sdispls,
			      const void *recvBuf, uint64_t recvCount, HcclDataType dataType,
			      HcclReduceOp op, HcclComm comm, aclrtStream stream)
{
	BEGIN(CALL_REDUCE_SCATTER_V, 0, dataType, op, NO_ROOT, false);

	REQUIRE_BELOW(op, HCCL_REDUCE_RESERVED);
	TRY(find_uneven_spans(found, &exchange, "sendBuf", sendBuf, sendCounts, sdispls, recvCount,
			      exchange.out));
	TRY(find_span("recvBuf", recvBuf, 0, recvCount, dataType, &exchange.result));
	return submit(found, &exchange, stream);
}

HcclResult HcclBroadcast(void *buf, uint64_t count, HcclDataType dataType, uint32_t root,
			 HcclComm comm, aclrtStream stream)
{
	BEGIN(CALL_BROADCAST, count, dataType, NO_OP, root, true);

	REQUIRE_BELOW(root, found->ranks);
	TRY(find_span("buf", buf, 0, count, dataType,
		      root == found->rank ? &exchange.out[root] : &exchange.in[root]));
	return submit(found, &exchange, stream);
}

HcclResult HcclAllGather(void *sendBuf, void *recvBuf, uint64_t sendCount, HcclDataType dataType,
			 HcclComm comm, aclrtStream stream)
{
	BEGIN(CALL_ALL_GATHER, sendCount, dataType, NO_OP, NO_ROOT, true);

	TRY(find_span("sendBuf", sendBuf, 0, sendCount, dataType, &exchange.out[found->rank]));
	TRY(find_spans(found, "recvBuf", recvBuf, sendCount, dataType, exchange.in));
	return submit(found, &exchange, stream);
}

HcclResult HcclAllGatherV(const void *sendBuf, uint64_t sendCount, const void *recvBuf,
			  const void *recvCounts, const void *rdispls, HcclDataType dataType,
			  HcclComm comm, aclrtStream stream)
{
	BEGIN(CALL_ALL_GATHER_V, 0, dataType, NO_OP, NO_ROOT, true);

	TRY(find_span("sendBuf", sendBuf, 0, sendCount, dataType, &exchange.out[found->rank]));
	TRY(find_uneven_spans(found, &exchange, "recvBuf", recvBuf, recvCounts, rdispls, sendCount,
			      exchange.in));
	return submit(found, &exchange, stream);
}

HcclResult HcclScatter(void *sendBuf, void *recvBuf, uint64_t count, HcclDataType dataType,
		       uint32_t root, HcclComm comm, aclrtStream stream)
{
	BEGIN(CALL_SCATTER, count, dataType, NO_OP, root, false);

	REQUIRE_BELOW(root, found->ranks);
	if (root == found->rank)
		TRY(find_spans(found, "sendBuf", sendBuf, count, dataType, exchange.out));
	TRY(find_span("recvBuf", recvBuf, 0, count, dataType, &exchange.in[root]));
	return submit(found, &exchange, stream);
}

HcclResult HcclAlltoAll(const void *sendBuf, uint64_t sendCount, HcclDataType sendType,
			const void *recvBuf, uint64_t recvCount, HcclDataType recvType,
			HcclComm comm, aclrtStream stream)
{
	BEGIN(CALL_ALL_TO_ALL, sendCount, sendType, NO_OP, NO_ROOT, false);

	if (recvCount != sendCount || recvType != sendType)
		return FAIL(HCCL_E_PARA, "Make them equal.",
			    "the two counts differ, or the two types");
	TRY(find_spans(found, "sendBuf", sendBuf, sendCount, sendType, exchange.out));
	TRY(find_spans(found, "recvBuf", recvBuf, sendCount, sendType, exchange.in));
	return submit(found, &exchange, stream);
}

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream)
{
	BEGIN(CALL_BARRIER, 0, HCCL_DATA_TYPE_INT8, NO_OP, NO_ROOT, true);

	return submit(found, &exchange, stream);
}
