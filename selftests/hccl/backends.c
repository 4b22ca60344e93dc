// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Collectives and split layers on each backend. The Python tests have the other cases. */
#include <math.h>
#include <vdtf/vdtf.h>

#include "selftests/common/acl.h"

BARE_FIXTURE

enum { RANKS = 2, COUNT = 300000, HIDDEN = 32, TOKENS = 5 };

struct rank {
	TEST_STATE;
	HcclRootInfo root;
	uint32_t number;
	HcclComm comm;
};

static void join_ranks(struct rank *rank)
{
	TEST_STATE = rank->_metadata;

	ASSERT_OK(aclrtSetDevice(rank->number));
	ASSERT_OK(HcclCommInitRootInfo(RANKS, &rank->root, rank->number, &rank->comm));
}

static void *exchange(void *argument)
{
	struct rank *rank = argument;
	TEST_STATE = rank->_metadata;
	int32_t *numbers;

	join_ranks(rank);
	numbers = pinned_memory(_metadata, sizeof(int32_t[2 * COUNT]));
	for (int32_t i = 0; i < COUNT; i++)
		numbers[i] = i * (1 + (int32_t)rank->number);
	ASSERT_OK(HcclAllReduce(numbers, numbers, COUNT, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM,
				rank->comm, nullptr));
	ASSERT_OK(HcclBatchSendRecv(
		(HcclSendRecvItem[]){
			{ HCCL_SEND, numbers, COUNT, HCCL_DATA_TYPE_INT32, 1 - rank->number },
			{ HCCL_RECV, numbers + COUNT, COUNT, HCCL_DATA_TYPE_INT32,
			  1 - rank->number } },
		2, rank->comm, nullptr));
	ASSERT_OK(aclrtSynchronizeStream(nullptr));
	for (int32_t i = 0; i < 2 * COUNT; i++)
		ASSERT_EQ(i % COUNT * 3, numbers[i]);

	/* The other rank may have seen this first, and so each call may be the one that fails. */
	EXPECT_NE(
		0,
		HcclBroadcast(numbers, 1, HCCL_DATA_TYPE_INT32, rank->number, rank->comm, nullptr) ?:
			aclrtSynchronizeStream(nullptr));
	EXPECT_CONTAINS(aclGetRecentErrMsg(), "rank 1 has HcclBroadcast of 1 INT32 with root 1");
	ASSERT_OK(HcclCommDestroy(rank->comm));
	return nullptr;
}

static void run_threads(TEST_STATE, void *(*run)(void *rank))
{
	struct rank ranks[RANKS] = { { _metadata }, { _metadata, .number = 1 } };
	pthread_t thread;

	ASSERT_OK(aclInit(nullptr));
	ASSERT_OK(HcclGetRootInfo(&ranks[0].root));
	ranks[1].root = ranks[0].root;
	ASSERT_EQ(0, pthread_create(&thread, nullptr, run, &ranks[1]));
	run(&ranks[0]);
	ASSERT_EQ(0, pthread_join(thread, nullptr));
}

TEST_F(bare, threads)
{
	run_threads(_metadata, exchange);
}

TEST_F(bare, processes)
{
	struct rank rank = { _metadata };
	pid_t child;

	ASSERT_OK(HcclGetRootInfo(&rank.root));
	child = fork_child();
	rank.number = !child;
	ASSERT_OK(aclInit(nullptr));
	exchange(&rank);
	if (!child)
		_exit(!__test_passed(_metadata));
	EXPECT_EQ(0, wait_status(child));
}

static void *split_layer(void *argument)
{
	struct rank *rank = argument;
	TEST_STATE = rank->_metadata;
	vdtfConfig config = { HIDDEN,
			      2 * HIDDEN,
			      4,
			      2,
			      .epsilon = 1e-5F,
			      .ropeBase = 100,
			      .weightType = ACL_BF16,
			      .cachePages = 1 };
	float numbers[2 * HIDDEN * HIDDEN + 8], *rows[2];
	const vdtfWeights weights = { ACL_FLOAT,   numbers,	nullptr,     numbers + 1,
				      numbers + 2, numbers + 3, numbers + 4, numbers + 5,
				      nullptr,	   numbers + 6, numbers + 7, numbers + 8 };
	vdtfLayer layer;

	join_ranks(rank);
	for (size_t i = 0; i < countof(numbers); i++)
		numbers[i] = (float)(i * i * 7919 % 101) / 100 - 0.5F;
	for (int split = 0; split < 2; split++, config.comm = rank->comm) {
		rows[split] =
			memcpy(pinned_memory(_metadata, sizeof(numbers)), numbers, sizeof(numbers));
		ASSERT_OK(vdtfCreateLayer(&config, &weights, &layer));
		ASSERT_OK(
			vdtfRunLayer(layer, &(vdtfSequence){ 7, TOKENS }, 1, rows[split], nullptr));
		EXPECT_ERROR(VDTF_ERROR_CACHE_FULL,
			     vdtfRunLayer(layer, &(vdtfSequence){ 8, 1 }, 1, rows[split], nullptr),
			     "0 of 1 are free");
		ASSERT_OK(aclrtSynchronizeStream(nullptr));
		ASSERT_OK(vdtfDestroyLayer(layer));
	}
	for (int i = 0; i < TOKENS * HIDDEN; i++)
		EXPECT_TRUE(fabsf(rows[0][i] - rows[1][i]) < 1e-5F && rows[0][i] != numbers[i]);
	ASSERT_OK(HcclCommDestroy(rank->comm));
	return nullptr;
}

TEST_F(bare, a_split_layer_matches_a_whole_one)
{
	run_threads(_metadata, split_layer);
}

TEST_HARNESS_MAIN
