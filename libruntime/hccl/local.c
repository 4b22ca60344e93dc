// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Ranks on one host swap their segments over Unix sockets. The higher rank connects. */
#include <poll.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include "comm.h"
#include "libruntime/common/local_socket.h"

#define LOOK_INTERVAL_MS 2

struct hello {
	struct token token;
	uint32_t rank, ranks;
};

/* Anybody can list the names, so they do not show the token. */
static socklen_t address_of(const struct comm *comm, uint32_t rank, struct sockaddr_un *address)
{
	const struct token hidden = token_derive(&comm->token, &rank, sizeof(rank));
	uint64_t name;

	memcpy(&name, hidden.bytes, sizeof(name));
	return local_socket_address(address, "hccl-%016lx", name);
}

/* A peer that is not missing is already at its next communicator, and will try again. */
static int swap(struct comm *comm, int socket, bool speaks_first, int own_fd, uint32_t *missing)
{
	const struct hello own = { comm->token, comm->rank, comm->ranks };
	DESCRIPTOR fd = -1;
	struct hello other;
	pid_t pid;
	int err;

	if (!local_socket_meet(socket, &pid) ||
	    (speaks_first && !local_socket_send(socket, &own, sizeof(own), own_fd)))
		return 0;
	err = local_socket_receive(socket, &other, sizeof(other), &fd);
	if (err == -EMFILE) {
		errno = EMFILE;
		return FAIL_SYSTEM("take a rank's memory");
	}
	if (err || !token_equal(&other.token, &own.token) || other.rank >= MAX_RANKS ||
	    (other.ranks == own.ranks && !(*missing >> other.rank & 1)) ||
	    (!speaks_first && !local_socket_send(socket, &own, sizeof(own), own_fd)))
		return 0;
	if (other.ranks != own.ranks)
		return FAIL(HCCL_E_PARA, "Pass the same number on every rank.",
			    "rank %u counts %u ranks, and rank %u counts %u", other.rank,
			    other.ranks, own.rank, own.ranks);
	*missing &= ~(1U << other.rank);
	comm->peers[other.rank].process = pid == getpid() ? -1 : pidfd_open(pid, 0);
	return segment_open(comm->ranks, fd, &comm->peers[other.rank].segment);
}

static int call_rank(struct comm *comm, uint32_t rank, int own_fd, uint32_t *missing)
{
	DESCRIPTOR connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;

	if (connection < 0)
		return FAIL_SYSTEM("make a socket");
	return connect(connection, &address, address_of(comm, rank, &address)) ?
		       0 :
		       swap(comm, connection, true, own_fd, missing);
}

static int answer_rank(struct comm *comm, int listener, int own_fd, uint32_t *missing)
{
	DESCRIPTOR connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);

	return connection < 0 ? FAIL_SYSTEM("accept a rank") :
				swap(comm, connection, false, own_fd, missing);
}

int link_local_ranks(struct comm *comm, int own_fd, uint64_t deadline_ns, uint32_t *missing)
{
	DESCRIPTOR listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;

	if (listener < 0 || bind(listener, &address, address_of(comm, comm->rank, &address)) ||
	    listen(listener, SOMAXCONN))
		return errno == EADDRINUSE ?
			       FAIL(HCCL_E_UNAVAIL, "Give each caller a rank of its own.",
				    "another caller is rank %u of this communicator", comm->rank) :
			       FAIL_SYSTEM("listen for ranks");
	for (*missing = others(comm) & ~comm->remote; *missing && monotonic_ns() < deadline_ns;) {
		FOR_EACH_RANK(rank, *missing & ((1U << comm->rank) - 1))
			TRY(call_rank(comm, rank, own_fd, missing));
		if (*missing && poll(&(struct pollfd){ listener, POLLIN }, 1, LOOK_INTERVAL_MS) > 0)
			TRY(answer_rank(comm, listener, own_fd, missing));
	}
	return 0;
}
