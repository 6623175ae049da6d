#ifndef STANDIN_ZEPHYR_NET_DHCPV4_H
#define STANDIN_ZEPHYR_NET_DHCPV4_H

/* As in Zephyr, net_if.h must come first. */
void net_dhcpv4_restart(struct net_if *iface);
void net_dhcpv4_stop(struct net_if *iface);

#endif
