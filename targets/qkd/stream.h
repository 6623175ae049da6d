/* A TCP connection under wolfSSL, with one deadline for all of it, and its steps timed. */
#ifndef QRIG_STREAM_H
#define QRIG_STREAM_H

#include <stdbool.h>
#include <stdint.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "errors.h"

/* In the order of STEPS in harness/qrig/workloads/qkd/dimensions.py. */
typedef enum {
    QR_STEP_TCP,
    QR_STEP_CLIENT_HELLO,
    QR_STEP_SERVER_FLIGHT,
    QR_STEP_CLIENT_FINISH,
    QR_STEP_SERVER_FINISH,
    QR_STEP_GRANT,
    QR_STEP_KEY_RETRIEVAL,
    QR_STEP_KEY_ID,
    QR_STEP_PEER_KEY_RETRIEVAL,
    QR_STEP_PSK_HANDSHAKE,
    QR_STEP_DATA,
    QR_STEP_COUNT
} qr_step;

typedef struct {
    int socket;
    uint64_t deadline_ns;
    qr_status trouble; /* why the socket failed, which wolfSSL does not pass on */
    uint64_t tx_bytes, rx_bytes;

    qr_step step;
    /* Then a step ends by itself, with the last byte before the other side's turn. */
    bool follows_flights;
    uint64_t step_began_ns, last_byte_ns;
    uint64_t ns[QR_STEP_COUNT], bytes[QR_STEP_COUNT];
} qr_stream;

/* Starts the clock. */
void qr_stream_open(qr_stream *stream, uint32_t timeout_ms);
qr_status qr_stream_connect(qr_stream *stream, const uint8_t address[4], uint16_t port);
bool qr_stream_set_nodelay(qr_stream *stream, bool is_on);
/* Ends the current step now. */
void qr_stream_begin(qr_stream *stream, qr_step next);
/* A session over the stream, or NULL. */
WOLFSSL *qr_stream_session(qr_stream *stream, WOLFSSL_CTX *context);
/* The cause of a call that returned `result`. */
qr_status qr_stream_failure(const qr_stream *stream, WOLFSSL *session, int result, int *detail);

#endif
