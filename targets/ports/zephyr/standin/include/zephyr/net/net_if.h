#ifndef STANDIN_ZEPHYR_NET_NET_IF_H
#define STANDIN_ZEPHYR_NET_NET_IF_H

#include <zephyr/net/net_ip.h>

struct net_if;

struct net_if *net_if_get_first_wifi(void);
struct in_addr *net_if_ipv4_get_global_addr(struct net_if *iface, enum net_addr_state addr_state);
struct in6_addr *net_if_ipv6_get_global_addr(enum net_addr_state state, struct net_if **iface);

#endif
