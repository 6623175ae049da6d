/* A link that needs no joining, such as Ethernet. Zephyr's DHCP client keeps its lease. */
#include <string.h>
#include <zephyr/kernel.h>
#include <zephyr/net/net_if.h>

/* This needs net_if.h before it. */
#include <zephyr/net/dhcpv4.h>

#include "qrig/zephyr.h"

static unsigned joins;

static const struct in_addr *own_address(void)
{
    struct net_if *iface = net_if_get_default();

    return net_if_is_up(iface) ? net_if_ipv4_get_global_addr(iface, NET_ADDR_PREFERRED) : NULL;
}

qr_status qr_wired_join(const qr_network *network, int *detail)
{
    int64_t deadline = k_uptime_get() + network->timeout_ms;

    *detail = 0;
    if (network->ssid_length != 0 || net_if_get_default() == NULL) {
        return QR_BAD_ARGUMENT;
    }
    if (own_address() != NULL) {
        return QR_OK;
    }
    /* Unlike net_dhcpv4_start, this does not begin with a wait of up to 10 s. */
    net_dhcpv4_restart(net_if_get_default());
    while (own_address() == NULL) {
        if (k_uptime_get() >= deadline) {
            *detail = QR_JOIN_NO_ADDRESS;
            return QR_NO_WIFI;
        }
        k_msleep(10);
    }
    joins++;
    return QR_OK;
}

void qr_wired_read_link(qr_link *link)
{
    const struct in_addr *address = own_address();

    *link = (qr_link){.up = address != NULL, .joins = joins};
    if (address != NULL) {
        memcpy(link->address, address, sizeof link->address);
    }
}
