#ifndef STANDIN_ZEPHYR_NET_NET_MGMT_H
#define STANDIN_ZEPHYR_NET_NET_MGMT_H

#include <stddef.h>
#include <stdint.h>

/* An event's high half names its layer and must match exactly. Its low half is a mask. */
#define STANDIN_EVENT(layer, bit) ((uint64_t)(layer) << 32 | 1u << (bit))

struct net_if;
struct net_mgmt_event_callback;

typedef void (*net_mgmt_event_handler_t)(struct net_mgmt_event_callback *cb, uint64_t mgmt_event,
                                         struct net_if *iface);

struct net_mgmt_event_callback {
    struct net_mgmt_event_callback *standin_next;
    net_mgmt_event_handler_t handler;
    const void *info;
    uint64_t event_mask;
};

void net_mgmt_init_event_callback(struct net_mgmt_event_callback *cb,
                                  net_mgmt_event_handler_t handler, uint64_t mgmt_event_mask);
void net_mgmt_add_event_callback(struct net_mgmt_event_callback *cb);
int net_mgmt(uint64_t mgmt_request, struct net_if *iface, void *data, size_t len);

#endif
