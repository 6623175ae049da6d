#ifndef STANDIN_ZEPHYR_NET_SOCKET_H
#define STANDIN_ZEPHYR_NET_SOCKET_H

#include <sys/types.h>
#include <zephyr/net/net_ip.h>

#define ZSOCK_POLLIN 1
#define ZSOCK_MSG_DONTWAIT 0x40

struct zsock_pollfd {
    int fd;
    short events, revents;
};

int zsock_socket(int family, int type, int proto);
int zsock_connect(int sock, const struct sockaddr *addr, socklen_t addrlen);
ssize_t zsock_send(int sock, const void *buf, size_t len, int flags);
ssize_t zsock_recv(int sock, void *buf, size_t max_len, int flags);
int zsock_poll(struct zsock_pollfd *fds, int nfds, int timeout);
int zsock_close(int sock);
int zsock_inet_pton(sa_family_t family, const char *src, void *dst);

#endif
