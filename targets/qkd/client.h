/* Alice's end of one session: hybrid, post-quantum alone, or a classical control. */
#ifndef QRIG_HYBRID_CLIENT_H
#define QRIG_HYBRID_CLIENT_H

#include "messages.h"
#include "suite.h"

typedef struct {
    uint8_t address[4];
    uint16_t port;
    char server_name[256];
    qr_suite suite;
    qr_combiner combiner;
    bool may_fall_back, nodelay;
    uint32_t timeout_ms;
    WOLFSSL_CTX *first, *data; /* for the two handshakes */
    qr_kme *kme;
} qr_hybrid_client;

typedef struct {
    qr_channel channel;
    qr_suite used;
    qr_combiner combiner;        /* that protects the data, once they have been exchanged */
    qr_status lack;              /* why it fell back, or QR_OK */
    uint64_t tx_bytes, rx_bytes; /* before the data */
} qr_hybrid_outcome;

/* Connects, secures the connection, proves it by exchanging data, and closes it. */
qr_status qr_hybrid_run(const qr_hybrid_client *client, qr_hybrid_outcome *outcome);

#endif
