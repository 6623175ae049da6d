#ifndef STANDIN_ZEPHYR_NET_NET_EVENT_H
#define STANDIN_ZEPHYR_NET_NET_EVENT_H

#include <zephyr/net/net_mgmt.h>

#define NET_EVENT_IPV4_DHCP_BOUND STANDIN_EVENT(2, 0)

#endif
