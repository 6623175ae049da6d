/* The daemon's command line. `qrig serve` has already checked what users type. */
#ifndef QRIG_OPTIONS_H
#define QRIG_OPTIONS_H

#include "limiter.h"
#include "source.h"

enum { QR_MOST_GROUPS = 10, QR_MOST_WORKERS = 64 };

typedef struct {
    qr_source_config source;
    bool fallback;
    unsigned feed_seconds; /* between feeds of the kernel's pool; zero for none */
    bool is_verbose;

    /* Numeric. The second is for plain CoAP and HTTP. */
    const char *address, *plain_address;
    /* "0" picks a free one. Without an HTTP port there is no HTTP. */
    const char *coap_port, *coaps_port, *http_port;
    const char *proxy_backend; /* an origin, or NULL to answer Proxy-Uri requests here */

    const char *pki;
    char **names; /* a + before one makes its clients need certificates from NAME.clients.pem */
    int name_count;
    const char *client_ca;      /* NULL unless clients need certificates */
    const char *revoked, *psks; /* files, or NULL. revocations.h and psks.h have their formats */
    int groups[QR_MOST_GROUPS]; /* the key exchanges to accept; all of them if there are none */
    int group_count;
    unsigned mtu; /* the largest datagram to send; zero for libcoap's default */

    qr_rate requests, bytes;
    unsigned most_bytes, most_sessions, idle_seconds, workers;
} qr_options;

/* Says why on standard error if it fails. */
bool qr_options_parse(qr_options *options, int argc, char **argv);

#endif
