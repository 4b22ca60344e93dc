// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "local_socket.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "util.h"

/* Neither side waits longer for the other, which may be stopped. */
#define PATIENCE_S 10

union descriptor_room {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

socklen_t local_socket_address(struct sockaddr_un *address, const char *format, ...)
{
	char *name = address->sun_path + 1;
	va_list arguments;
	size_t length;

	*address = (struct sockaddr_un){ AF_UNIX };
	length = sprintf(name, "vdavinci-%u-", geteuid());
	va_start(arguments);
	vsnprintf(name + length, sizeof(address->sun_path) - 1 - length, format, arguments);
	va_end(arguments);
	return offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name);
}

bool local_socket_meet(int socket, pid_t *pid)
{
	const struct timeval patience = { PATIENCE_S };
	struct ucred peer;

	if (setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) ||
	    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }))
		return false;
	*pid = peer.pid;
	return peer.uid == geteuid();
}

bool local_socket_send(int socket, const void *bytes, size_t size, int fd)
{
	union descriptor_room room = { .bytes = {} };
	const struct msghdr message = { .msg_iov = &(struct iovec){ (void *)bytes, size },
					.msg_iovlen = 1,
					.msg_control = &room,
					.msg_controllen = fd < 0 ? 0 : sizeof(room) };

	room.header = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(&room.header), &fd, sizeof(fd));
	return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) == (ssize_t)size;
}

int local_socket_receive(int socket, void *bytes, size_t size, int *fd)
{
	union descriptor_room room;
	struct msghdr message = { .msg_iov = &(struct iovec){ bytes, size },
				  .msg_iovlen = 1,
				  .msg_control = &room,
				  .msg_controllen = sizeof(room) };
	ssize_t received = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));

	*fd = -1;
	if (received > 0 && CMSG_FIRSTHDR(&message))
		memcpy(fd, CMSG_DATA(&room.header), sizeof(*fd));
	if (received == (ssize_t)size)
		return message.msg_flags & MSG_CTRUNC && *fd < 0 ? -EMFILE : 0;
	if (*fd >= 0)
		close(*fd);
	return -ESRCH;
}
