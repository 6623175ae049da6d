/* Bob's end of one session. */
#ifndef QRIG_HYBRID_SESSION_H
#define QRIG_HYBRID_SESSION_H

#include "messages.h"
#include "suite.h"

typedef struct {
    WOLFSSL_CTX *first, *data; /* for the two handshakes */
    qr_combiner combiner;      /* the only one that it accepts */
    qr_kme *kme;
    bool may_fall_back, nodelay;
    uint32_t keys_per_minute, timeout_ms;
} qr_hybrid_server;

/* Closes the socket. */
qr_status qr_hybrid_serve(const qr_hybrid_server *server, int socket, uint32_t client_address,
                          int *detail);

#endif
