// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "broker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "libruntime/common/descriptor.h"
#include "libruntime/common/local_socket.h"
#include "libruntime/common/thread.h"

#define TOKEN_BITS 40
#define MAX_IMPORTERS 4096

struct listing {
	LIST_ENTRY(listing) link;
	const void *owner;
	uint64_t ticket;
	int fd;
	struct offer offer;
	bool to_all;
	int32_t *pids;
	size_t pid_count;
};

struct reply {
	int64_t err;
	struct offer offer;
};

static pthread_mutex_t broker_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these */
static LIST_HEAD(, listing) listings;
static int listener = -1;
static uint64_t own_socket; /* a ticket without a token */
static pthread_t server;

static socklen_t address_of(uint64_t ticket, struct sockaddr_un *address)
{
	return local_socket_address(address, "%06lx", ticket >> TOKEN_BITS);
}

static uint64_t random_word(void)
{
	uint64_t word;

	arc4random_buf(&word, sizeof(word));
	return word;
}

static struct listing *find(uint64_t ticket)
{
	struct listing *listing;

	LIST_FOREACH(listing, &listings, link) {
		if (listing->ticket == ticket)
			break;
	}
	return listing;
}

static bool allows(const struct listing *listing, pid_t pid)
{
	bool allowed = listing->to_all || pid == getpid();

	for (size_t i = 0; !allowed && i < listing->pid_count; i++)
		allowed = listing->pids[i] == pid;
	return allowed;
}

static void answer(int client, uint64_t ticket, pid_t pid)
{
	struct reply reply = {};
	const struct listing *listing;

	GUARD(&broker_lock);
	listing = find(ticket);
	if (listing && allows(listing, pid))
		reply.offer = listing->offer;
	else
		reply.err = listing ? -EACCES : -ENOENT;
	local_socket_send(client, &reply, sizeof(reply), reply.err ? -1 : listing->fd);
}

static void *serve(void *socket)
{
	for (;;) {
		int client = accept4((int)(intptr_t)socket, nullptr, nullptr, SOCK_CLOEXEC);
		uint64_t ticket;
		pid_t pid;

		if (client < 0 && errno == EINVAL)
			return nullptr;
		if (client < 0) {
			/* Out of descriptors, most likely, and the connection is still waiting. */
			usleep(10000);
			continue;
		}
		if (local_socket_meet(client, &pid) &&
		    recv(client, &ticket, sizeof(ticket), 0) == sizeof(ticket))
			answer(client, ticket, pid);
		close(client);
	}
}

static void remove_listing(struct listing *listing)
{
	LIST_REMOVE(listing, link);
	close(listing->fd);
	free(listing->pids);
	free(listing);
}

/* NULL stands for every owner. */
static void withdraw_all(const void *owner)
{
	for (struct listing *listing = LIST_FIRST(&listings), *next; listing; listing = next) {
		next = LIST_NEXT(listing, link);
		if (!owner || listing->owner == owner)
			remove_listing(listing);
	}
}

static void lock_broker(void)
{
	pthread_mutex_lock(&broker_lock);
}

static void unlock_broker(void)
{
	pthread_mutex_unlock(&broker_lock);
}

/* A child that kept these would keep the memory, and answer nobody, after the parent's death. */
static void disown(void)
{
	withdraw_all(nullptr);
	if (listener >= 0)
		close(listener);
	listener = -1;
	unlock_broker();
}

[[gnu::constructor]] static void watch_forks(void)
{
	pthread_atfork(lock_broker, unlock_broker, disown);
}

static int start_server(void)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), err;
	struct sockaddr_un address;

	if (fd < 0)
		return -errno;
	do {
		own_socket = random_word() << TOKEN_BITS;
		err = bind(fd, &address, address_of(own_socket, &address)) ? errno : 0;
	} while (err == EADDRINUSE);
	if (!err && listen(fd, SOMAXCONN))
		err = errno;
	err = err ?: thread_start(&server, "vdavinci-ipc", serve, (void *)(intptr_t)fd);
	if (err)
		close(fd);
	else
		listener = fd;
	return -err;
}

aclError broker_offer(const void *owner, int fd, const struct offer *offer, bool to_all,
		      uint64_t *ticket)
{
	struct listing *listing = malloc(sizeof(*listing));
	int err = listing ? 0 : -ENOMEM;

	GUARD(&broker_lock);
	if (!err && listener < 0)
		err = start_server();
	if (err) {
		free(listing);
		close(fd);
		return fail_request("listen for importers", err);
	}
	*ticket = own_socket | random_word() >> (64 - TOKEN_BITS);
	*listing = (struct listing){
		.owner = owner, .ticket = *ticket, .fd = fd, .offer = *offer, .to_all = to_all
	};
	LIST_INSERT_HEAD(&listings, listing, link);
	return ACL_SUCCESS;
}

aclError broker_allow(const char *argument, uint64_t ticket, const int32_t *pid, size_t count)
{
	struct listing *listing;
	int32_t *pids;

	REQUIRE(pid);
	GUARD(&broker_lock);
	listing = find(ticket);
	if (!listing)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID,
			    "Call this in the exporter, while the memory is allocated.",
			    "%s is not one that this process has exported", argument);
	if (!count || count > MAX_IMPORTERS - listing->pid_count)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass the number of pids.",
			    "%zu pids are given, and one export takes 1 to %d", count,
			    MAX_IMPORTERS);
	pids = reallocarray(listing->pids, listing->pid_count + count, sizeof(*pids));
	if (!pids)
		return FAIL_NO_HOST_MEMORY();
	memcpy(pids + listing->pid_count, pid, count * sizeof(*pids));
	listing->pids = pids;
	listing->pid_count += count;
	return ACL_SUCCESS;
}

bool broker_withdraw(uint64_t ticket)
{
	struct listing *listing;

	GUARD(&broker_lock);
	listing = find(ticket);
	if (!listing)
		return false;
	remove_listing(listing);
	return true;
}

void broker_withdraw_all(const void *owner)
{
	GUARD(&broker_lock);
	withdraw_all(owner);
}

void broker_stop(void)
{
	pthread_t thread;
	int fd;

	lock_broker();
	fd = listener;
	thread = server;
	listener = -1;
	unlock_broker();
	if (fd < 0)
		return;
	shutdown(fd, SHUT_RDWR);
	pthread_join(thread, nullptr);
	close(fd);
}

static int ask(int socket, uint64_t ticket, struct reply *reply, int *fd)
{
	struct sockaddr_un address;
	pid_t pid;

	if (TEMP_FAILURE_RETRY(connect(socket, &address, address_of(ticket, &address))) ||
	    !local_socket_meet(socket, &pid) ||
	    !local_socket_send(socket, &ticket, sizeof(ticket), -1))
		return -ESRCH;
	TRY(local_socket_receive(socket, reply, sizeof(*reply), fd));
	return *fd < 0 ? (int)reply->err ?: -ENOENT : 0;
}

aclError broker_fetch(const char *argument, uint64_t ticket, struct offer *offer, int *fd)
{
	DESCRIPTOR connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct reply reply = {};
	int err = connection < 0 ? -EMFILE : ask(connection, ticket, &reply, fd);

	if (!err && reply.offer.kind != offer->kind) {
		close(*fd);
		err = -ENOENT;
	}
	*offer = reply.offer;
	if (err == -ESRCH)
		return FAIL(
			ACL_ERROR_RT_IPC_ERROR,
			"Keep the exporter running, as this user and in this network namespace.",
			"the process that exported %s does not answer", argument);
	if (err == -ENOENT)
		return FAIL(ACL_ERROR_RT_IPC_ERROR,
			    "Import it before the exporter frees or closes it.",
			    "%s names nothing of this kind that is exported now", argument);
	if (err == -EACCES)
		return FAIL(ACL_ERROR_RT_NO_PERMISSION,
			    "Have the exporter set this pid for it, or disable pid validation.",
			    "the exporter has not allowed process %d to import %s", getpid(),
			    argument);
	return err ? fail_request("import", err) : ACL_SUCCESS;
}
