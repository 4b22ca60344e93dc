// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Sends and receives. The sender posts a round when the receiver has taken the one before the last.
 * All of a batch's lanes go on by a round at a time, the sends first.
 */
#include "work.h"

#define MAX_ITEMS 65536

struct item {
	struct span span;
	struct signature signature;
	uint32_t rank;
	bool sends;
};

struct batch {
	struct work work;
	bool is_collective;
	size_t count;
	struct item items[];
};

/* How far one lane has got. */
struct cursor {
	size_t item;
	uint64_t offset, round, end;
};

static int queue_send(const struct work *work, struct step *step, uint32_t rank, uint64_t round,
		      struct span piece, aclrtStream stream)
{
	const struct comm *comm = work->comm;

	if (round > 2)
		TRY_ACL(aclextStreamAwaitWord(&head_of(comm, rank)->taken[PAIR(comm->rank)].value,
					      round - 2, stream));
	step_move(step, slot_data(comm, comm->rank, PAIR(rank), round), piece.start, piece.size);
	step_post(step, comm, PAIR(rank), round, piece.size);
	TRY(step_launch(step, work, stream));
	TRY_ACL(aclextStreamSignalWord(&head_of(comm, comm->rank)->posted[PAIR(rank)].value, round,
				       stream));
	return 0;
}

static int queue_receive(const struct work *work, struct step *step, uint32_t rank, uint64_t round,
			 struct span piece, aclrtStream stream)
{
	const struct comm *comm = work->comm;

	TRY_ACL(aclextStreamAwaitWord(&head_of(comm, rank)->posted[PAIR(comm->rank)].value, round,
				      stream));
	step_check(step, comm, rank, PAIR(comm->rank), round);
	step_move(step, piece.start, slot_data(comm, rank, PAIR(comm->rank), round), piece.size);
	TRY(step_launch(step, work, stream));
	TRY_ACL(aclextStreamSignalWord(&head_of(comm, comm->rank)->taken[PAIR(rank)].value, round,
				       stream));
	return 0;
}

static int advance(const struct batch *batch, bool sends, uint32_t rank, struct cursor *cursor,
		   aclrtStream stream)
{
	const struct comm *comm = batch->work.comm;
	const size_t width = slot_size(comm->ranks, PAIR(rank));
	const struct item *item = &batch->items[cursor->item];
	struct step step;

	for (; item->sends != sends || item->rank != rank; item++)
		cursor->item++;
	step_begin(&step, comm, &item->signature, item->span.size);
	TRY((sends ? queue_send : queue_receive)(&batch->work, &step, rank, ++cursor->round,
						 span_part(item->span, cursor->offset, width),
						 stream));
	cursor->offset += width;
	if (cursor->offset >= item->span.size) {
		cursor->offset = 0;
		cursor->item++;
	}
	return 0;
}

/* As on a card, so that two ranks which both send first hang here too. */
static int await_delivery(const struct comm *comm, uint32_t rank, uint64_t round,
			  aclrtStream stream)
{
	TRY_ACL(aclextStreamSignalWord(&head_of(comm, comm->rank)->offered[rank].value, round,
				       stream));
	TRY_ACL(aclextStreamAwaitWord(&head_of(comm, rank)->taken[PAIR(comm->rank)].value, round,
				      stream));
	TRY_ACL(aclextStreamSignalWord(&head_of(comm, comm->rank)->delivered[rank].value, round,
				       stream));
	return 0;
}

static int queue_batch(const struct work *work, aclrtStream stream)
{
	const struct batch *batch = (const struct batch *)work;
	struct comm *comm = work->comm;
	const struct segment_head *head = head_of(comm, comm->rank);
	struct cursor cursors[2][MAX_RANKS] = {};
	uint32_t lanes[2] = {};

	if (batch->is_collective)
		TRY(queue_agreement(work,
				    &(struct signature){ .call = CALL_ALL_TO_ALL_V,
							 .op = NO_OP,
							 .root = NO_ROOT },
				    stream));
	for (const struct item *item = batch->items; item < batch->items + batch->count; item++) {
		cursors[item->sends][item->rank].end +=
			max(DIV_ROUND_UP(item->span.size, slot_size(comm->ranks, PAIR(0))), 1);
		lanes[item->sends] |= 1U << item->rank;
	}
	for (int sends = 0; sends < 2; sends++) {
		FOR_EACH_RANK(rank, lanes[sends]) {
			struct cursor *cursor = &cursors[sends][rank];

			TRY(lane_reserve(comm,
					 sends ? &comm->peers[rank].sends :
						 &comm->peers[rank].receives,
					 cursor->end,
					 sends ? &head->delivered[rank] : &head->taken[PAIR(rank)],
					 stream, &cursor->round));
			cursor->end += cursor->round;
		}
	}
	for (uint32_t left[] = { lanes[0], lanes[1] }; left[0] | left[1];) {
		for (int sends = 2; sends--;) {
			FOR_EACH_RANK(rank, left[sends]) {
				TRY(advance(batch, sends, rank, &cursors[sends][rank], stream));
				left[sends] ^= (uint32_t)(cursors[sends][rank].round ==
							  cursors[sends][rank].end)
					       << rank;
			}
		}
	}
	FOR_EACH_RANK(rank, lanes[true])
		TRY(await_delivery(comm, rank, cursors[true][rank].end, stream));
	return 0;
}

static int read_item(const struct comm *comm, const HcclSendRecvItem *given, struct item *item)
{
	const HcclSendRecvType sendRecvType = given->sendRecvType;
	const HcclDataType dataType = given->dataType;
	const uint32_t rank = given->remoteRank;

	REQUIRE_BELOW(sendRecvType, HCCL_SEND_RECV_RESERVED);
	REQUIRE_BELOW(dataType, HCCL_DATA_TYPE_RESERVED);
	REQUIRE_BELOW(rank, comm->ranks);
	*item = (struct item){ {},
			       { 0, given->count, 0, CALL_TRANSFER, dataType, NO_OP, NO_ROOT },
			       rank,
			       sendRecvType == HCCL_SEND };
	return find_span(item->sends ? "sendBuf" : "recvBuf", given->buf, 0, given->count, dataType,
			 &item->span);
}

static int read_items(const struct comm *comm, const HcclSendRecvItem *items, struct batch *batch)
{
	int to_itself = 0;

	for (size_t i = 0; i < batch->count; i++) {
		TRY(read_item(comm, &items[i], &batch->items[i]));
		if (items[i].remoteRank == comm->rank)
			to_itself += batch->items[i].sends ? 1 : -1;
	}
	if (to_itself)
		return FAIL(HCCL_E_PARA, "Put both in one HcclBatchSendRecv().",
			    "rank %u would wait for itself", comm->rank);
	return 0;
}

static int submit(HcclComm comm, const HcclSendRecvItem *items, size_t count, bool is_collective,
		  aclrtStream stream)
{
	const size_t size = sizeof(struct batch) + count * sizeof(struct item);
	struct batch *batch;
	int result;

	USE_COMM(found, comm);
	batch = g_malloc(size);
	*batch = (struct batch){ { .queue = queue_batch }, is_collective, count };
	result = read_items(found, items, batch) ?: work_submit(found, &batch->work, size, stream);
	g_free(batch);
	return result;
}

HcclResult HcclSend(void *sendBuf, uint64_t count, HcclDataType dataType, uint32_t destRank,
		    HcclComm comm, aclrtStream stream)
{
	ENTER();
	return submit(comm, &(HcclSendRecvItem){ HCCL_SEND, sendBuf, count, dataType, destRank }, 1,
		      false, stream);
}

HcclResult HcclRecv(void *recvBuf, uint64_t count, HcclDataType dataType, uint32_t srcRank,
		    HcclComm comm, aclrtStream stream)
{
	ENTER();
	return submit(comm, &(HcclSendRecvItem){ HCCL_RECV, recvBuf, count, dataType, srcRank }, 1,
		      false, stream);
}

HcclResult HcclBatchSendRecv(HcclSendRecvItem *sendRecvInfo, uint32_t itemNum, HcclComm comm,
			     aclrtStream stream)
{
	ENTER();
	REQUIRE(sendRecvInfo);
	REQUIRE_BELOW(itemNum, MAX_ITEMS + 1);
	return submit(comm, sendRecvInfo, itemNum, false, stream);
}

static int add_items(HcclSendRecvItem *items, uint32_t ranks, HcclSendRecvItem first,
		     const uint64_t *counts, const uint64_t *displacements)
{
	REQUIRE(counts);
	REQUIRE(displacements);
	REQUIRE_BELOW(first.dataType, HCCL_DATA_TYPE_RESERVED);
	for (uint32_t rank = 0; rank < ranks; rank++) {
		struct span span;

		TRY(find_span(first.sendRecvType == HCCL_SEND ? "sendBuf" : "recvBuf", first.buf,
			      displacements[rank], counts[rank], first.dataType, &span));
		items[rank] = (HcclSendRecvItem){ first.sendRecvType, span.start, counts[rank],
						  first.dataType, rank };
	}
	return 0;
}

/* No rank knows all the counts, so they could not agree on a number of rounds. */
HcclResult HcclAlltoAllV(const void *sendBuf, const void *sendCounts, const void *sdispls,
			 HcclDataType sendType, const void *recvBuf, const void *recvCounts,
			 const void *rdispls, HcclDataType recvType, HcclComm comm,
			 aclrtStream stream)
{
	HcclSendRecvItem items[2 * MAX_RANKS];

	ENTER();
	USE_COMM(found, comm);
	TRY(add_items(items, found->ranks,
		      (HcclSendRecvItem){ HCCL_SEND, (void *)sendBuf, .dataType = sendType },
		      sendCounts, sdispls));
	TRY(add_items(items + found->ranks, found->ranks,
		      (HcclSendRecvItem){ HCCL_RECV, (void *)recvBuf, .dataType = recvType },
		      recvCounts, rdispls));
	return submit(comm, items, 2UL * found->ranks, true, stream);
}
