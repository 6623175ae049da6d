/* Stands in for the system's header, so that libcoap's sockets end at port.h on every board. */
#ifndef QRIG_GLUE_SOCKET_H
#define QRIG_GLUE_SOCKET_H

#include <stddef.h>
#include <stdint.h>
#include <sys/time.h>
#include <sys/types.h>

/* Renamed so that they cannot collide with a C library that has them too. */
#define socklen_t qr_socklen
#define sa_family_t qr_sa_family
#define sockaddr qr_sockaddr
#define socket qr_socket
#define connect qr_socket_connect
#define send qr_socket_send
#define recv qr_socket_receive
#define select qr_socket_select
#define close qr_socket_close
#define getsockname qr_socket_local_name
#define getpeername qr_socket_peer_name

/* libcoap compiles these calls, but a connected unicast client needs none of them. */
#define ioctl(socket, request, value) ((void)(value), 0)
#define setsockopt(...) (-1)
#define bind(...) (-1)
#define sendto(...) (-1)
#define recvfrom(...) (-1)
#define getaddrinfo(...) (-1)
#define freeaddrinfo(...)
#define gai_strerror(error) ""

enum { AF_UNSPEC = 0, AF_INET = 2, AF_INET6 = 10, SOCK_DGRAM = 2 };

typedef unsigned socklen_t;
typedef uint16_t sa_family_t;

struct sockaddr {
    sa_family_t sa_family;
    char sa_data[14];
};

struct addrinfo {
    int ai_flags, ai_family, ai_socktype;
    socklen_t ai_addrlen;
    struct sockaddr *ai_addr;
    struct addrinfo *ai_next;
};

int socket(int family, int type, int protocol);
int connect(int descriptor, const struct sockaddr *peer, socklen_t size);
ssize_t send(int descriptor, const void *datagram, size_t length, int flags);
ssize_t recv(int descriptor, void *buffer, size_t capacity, int flags);
int close(int descriptor);
int getsockname(int descriptor, struct sockaddr *address, socklen_t *size);
int getpeername(int descriptor, struct sockaddr *address, socklen_t *size);

/* There is only one socket, so a set is one flag. */
#undef fd_set
#undef FD_ZERO
#undef FD_SET
#undef FD_ISSET
#define fd_set qr_socket_set
typedef int fd_set;
#define FD_ZERO(set) (*(set) = 0)
#define FD_SET(descriptor, set) (*(set) = 1)
#define FD_ISSET(descriptor, set) (*(set))

int select(int count, fd_set *readable, fd_set *writable, fd_set *failed, struct timeval *timeout);

#endif
