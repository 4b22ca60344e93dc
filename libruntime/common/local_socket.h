/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Abstract Unix sockets, over which one user's processes pass descriptors. */
#ifndef LOCAL_SOCKET_H
#define LOCAL_SOCKET_H

#include <sys/socket.h>
#include <sys/un.h>

/* A name among this user's. */
[[gnu::format(printf, 2, 3)]] socklen_t local_socket_address(struct sockaddr_un *address,
							     const char *format, ...);
/* False unless the other end is this user's. From here on, a receive waits only so long. */
bool local_socket_meet(int socket, pid_t *pid);
/* @fd is -1 for none. */
bool local_socket_send(int socket, const void *bytes, size_t size, int fd);
/* Returns 0, -ESRCH if the other end has not sent that much, or -EMFILE. */
int local_socket_receive(int socket, void *bytes, size_t size, int *fd);

#endif
