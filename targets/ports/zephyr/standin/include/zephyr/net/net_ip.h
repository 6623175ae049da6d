#ifndef STANDIN_ZEPHYR_NET_NET_IP_H
#define STANDIN_ZEPHYR_NET_NET_IP_H

#include <stddef.h>
#include <stdint.h>

/* Zephyr's own numbers, which are not all Linux's. */
#define AF_INET 1
#define AF_INET6 2
enum net_sock_type { SOCK_DGRAM = 2 };
enum net_ip_protocol { IPPROTO_UDP = 17 };
enum net_addr_state { NET_ADDR_PREFERRED = 1 };

#define htons(x) __builtin_bswap16(x)

typedef unsigned short sa_family_t;
typedef uint32_t socklen_t;

struct in_addr {
    uint8_t s4_addr[4];
};

struct sockaddr;
struct sockaddr_in {
    sa_family_t sin_family;
    uint16_t sin_port;
    struct in_addr sin_addr;
};

struct in6_addr {
    uint8_t s6_addr[16];
};

struct sockaddr_in6 {
    sa_family_t sin6_family;
    uint16_t sin6_port;
    struct in6_addr sin6_addr;
    uint8_t sin6_scope_id;
};

#endif
