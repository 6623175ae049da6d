/* Stands in for the system's header: see sys/socket.h beside it. */
#ifndef QRIG_GLUE_IN_H
#define QRIG_GLUE_IN_H

#include <sys/socket.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The socket glue assumes a little-endian processor"
#endif
#define htons __builtin_bswap16
#define ntohs __builtin_bswap16
#define htonl __builtin_bswap32
#define ntohl __builtin_bswap32

#define INADDR_ANY 0u
#define INADDR_LOOPBACK 0x7f000001u
#define INADDR_BROADCAST 0xffffffffu
#define IN_MULTICAST(address) (((address) >> 28) == 0xe)
#define INET6_ADDRSTRLEN 46
/* libcoap insists that these exist. Nothing reads their values. */
#define IP_PKTINFO 0
#define IPV6_PKTINFO 0

struct in_addr {
    uint32_t s_addr;
};

struct sockaddr_in {
    sa_family_t sin_family;
    uint16_t sin_port;
    struct in_addr sin_addr;
};

struct sockaddr_in6 {
    sa_family_t sin6_family;
};

#endif
