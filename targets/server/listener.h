/* A UDP port that serves the resources, plain or inside DTLS. */
#ifndef QRIG_LISTENER_H
#define QRIG_LISTENER_H

#include "resources.h"

enum { QR_MOST_GROUPS = 10 };

typedef struct {
    const char *address; /* numeric */
    const qr_source *source;
    int groups[QR_MOST_GROUPS]; /* the key exchanges to accept; all of them if there are none */
    int group_count;
    unsigned mtu; /* the largest datagram to send; zero for libcoap's default */
} qr_listener_config;

typedef struct {
    coap_context_t *context;
    unsigned port;
} qr_listener;

/* Port "0" picks a free one. Says why on standard error if it fails. Close it either way. */
bool qr_listener_open(qr_listener *listener, const qr_listener_config *config, const char *port,
                      coap_proto_t protocol);
void qr_listener_close(qr_listener *listener);

#endif
