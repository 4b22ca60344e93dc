// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "comm.h"

#include <unistd.h>

#include "watcher.h"
#include "work.h"

thread_local const char *hccl_call;
struct handle_table communicators = HANDLE_TABLE('H');

/* A child has no watcher, and must not close what is its parent's. */
static void forget_communicators(void)
{
	communicators = (struct handle_table)HANDLE_TABLE('H');
}

[[gnu::constructor]] static void watch_forks(void)
{
	pthread_atfork(nullptr, nullptr, forget_communicators);
}

static void comm_release(struct object *object)
{
	struct comm *comm = (struct comm *)object;

	for (uint32_t rank = 0; rank < comm->ranks; rank++) {
		segment_put(comm->peers[rank].segment);
		if (comm->peers[rank].process >= 0)
			close(comm->peers[rank].process);
	}
	object_put(comm->watcher);
	g_hash_table_unref(comm->streams);
	g_array_unref(comm->children);
	pthread_mutex_destroy(&comm->lock);
}

int comm_create(uint32_t ranks, uint32_t rank, int32_t device, struct comm **comm, int *fd)
{
	struct comm *created = *comm = object_create(sizeof(*created), comm_release);

	if (!created)
		return FAIL_NO_MEMORY();
	created->rank = rank;
	created->ranks = ranks;
	created->device = device;
	created->streams = g_hash_table_new(nullptr, nullptr);
	created->children = g_array_new(false, false, sizeof(struct token));
	pthread_mutex_init(&created->lock, nullptr);
	for (uint32_t i = 0; i < ranks; i++)
		created->peers[i] = (struct peer){ .process = -1, .job_rank = i };
	TRY(read_exec_timeout(&created->timeout));
	return segment_create(ranks, &created->peers[rank].segment, fd);
}

void comm_for_each_stream(struct comm *comm, aclError (*act)(aclrtStream stream))
{
	g_autofree void **streams = nullptr;
	guint count;

	pthread_mutex_lock(&comm->lock);
	streams = g_hash_table_get_keys_as_array(comm->streams, &count);
	pthread_mutex_unlock(&comm->lock);
	for (guint i = 0; i < count; i++)
		act(streams[i]);
}

void comm_fail(struct comm *comm, HcclResult code, const char *format, ...)
{
	struct segment_head *head = head_of(comm, comm->rank);
	va_list arguments;

	pthread_mutex_lock(&comm->lock);
	if (comm->error) {
		pthread_mutex_unlock(&comm->lock);
		return;
	}
	va_start(arguments);
	vsnprintf(head->failure, sizeof(head->failure), format, arguments);
	va_end(arguments);
	head->state = RANK_FAILED;
	comm->error = code;
	pthread_mutex_unlock(&comm->lock);
	comm_for_each_stream(comm, aclextStreamDiscard);
	watcher_wake(comm->watcher);
}

static bool is_same(const struct signature *a, const struct signature *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* Each rank names the same one: the first that is not with the most. */
static void explain(struct comm *comm, uint32_t witness, struct complaint *complaint)
{
	const uint32_t ranks = complaint->ranks | 1U << witness;
	g_autofree char *odd_call = nullptr, *usual_call = nullptr, *usual_names = nullptr;
	uint32_t usual = 0, odd;

	/* A rank can send to itself. */
	if (complaint->ranks >> witness & 1) {
		comm_fail(comm, HCCL_E_PARA, "rank %u does not receive what it sends to itself",
			  witness);
		return;
	}
	complaint->seen[witness] = complaint->expected;
	FOR_EACH_RANK(rank, ranks) {
		uint32_t alike = 0;

		FOR_EACH_RANK(other, ranks)
			alike |= (uint32_t)is_same(&complaint->seen[rank], &complaint->seen[other])
				 << other;
		usual = __builtin_popcount(alike) > __builtin_popcount(usual) ? alike : usual;
		if (complaint->seen[rank].round != complaint->expected.round) {
			comm_fail(comm, HCCL_E_REMOTE,
				  "rank %u has faulted, or its stream was aborted", rank);
			return;
		}
	}
	odd = __builtin_ctz(ranks & ~usual);
	odd_call = signature_text(&complaint->seen[odd]);
	usual_call = signature_text(&complaint->seen[__builtin_ctz(usual)]);
	usual_names = rank_names(usual);
	comm_fail(comm, HCCL_E_PARA, "the ranks disagree: rank %u has %s, and %s %s", odd, odd_call,
		  usual_names, usual_call);
}

/* The device has no atomics: it writes the ranks last, with a plain store. */
[[gnu::no_sanitize("thread")]] static uint64_t read_complaint(const struct complaint *complaint,
							      struct complaint *copy)
{
	const uint64_t ranks = *(const volatile uint64_t *)&complaint->ranks;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	for (size_t i = 0; ranks && i < sizeof(*copy); i++)
		((char *)copy)[i] = ((const volatile char *)complaint)[i];
	return ranks;
}

/* A sender has only the receiver's complaint to go by. */
int comm_check(struct comm *comm)
{
	struct complaint complaint;

	for (uint32_t rank = 0; rank < comm->ranks && !comm->error; rank++) {
		const uint64_t ranks = read_complaint(&head_of(comm, rank)->complaint, &complaint);

		if (rank == comm->rank ? ranks : ranks >> comm->rank & 1)
			explain(comm, rank, &complaint);
	}
	return comm->error;
}

int comm_report(struct comm *comm)
{
	const int error = comm_check(comm);

	return error ? FAIL(error, "Destroy the communicator, and mend that rank.", "%s",
			    head_of(comm, comm->rank)->failure) :
		       0;
}

bool comm_is_busy(const struct comm *comm)
{
	const struct segment_head *head = head_of(comm, comm->rank);
	bool busy = counter_read(&head->taken[COLLECTIVE]) != comm->collectives.queued;

	for (uint32_t rank = 0; rank < comm->ranks; rank++)
		busy |= counter_read(&head->delivered[rank]) != comm->peers[rank].sends.queued ||
			counter_read(&head->taken[PAIR(rank)]) != comm->peers[rank].receives.queued;
	return busy;
}

void comm_close(struct comm *comm)
{
	unsigned int live = RANK_LIVE;

	if (comm->peers[comm->rank].segment)
		atomic_compare_exchange_strong(&head_of(comm, comm->rank)->state, &live,
					       RANK_CLOSED);
	watcher_remove(comm);
}

char *rank_names(uint32_t mask)
{
	GString *text = g_string_new(mask & (mask - 1) ? "ranks " : "rank ");

	FOR_EACH_RANK(rank, mask) {
		const int left = __builtin_popcount(mask >> rank) - 1;

		g_string_append_printf(text, "%u%s", rank, left > 1 ? ", " : left ? " and " : "");
	}
	return g_string_free(text, false);
}

HcclResult HcclCommDestroy(HcclComm comm)
{
	ENTER();
	USE_COMM(found, comm);

	object_put(handle_retire(&communicators, comm));
	/* The watcher ends this wait, if a peer does not. */
	while (!comm_check(found) && comm_is_busy(found))
		usleep(100);
	comm_close(found);
	return HCCL_SUCCESS;
}
