/* What the two ends say inside TLS. A message is its kind, its body's length and its body. */
#ifndef QRIG_MESSAGES_H
#define QRIG_MESSAGES_H

#include "kme.h"
#include "stream.h"

typedef enum {
    QR_ASK = 1,   /* client: the combiner */
    QR_GRANT,     /* server: take a key */
    QR_KEY_ID,    /* client: the id of the key that it took */
    QR_ACCEPT,    /* server: the microseconds that its own retrieval took, big-endian */
    QR_DENY,      /* server: a qr_denial */
    QR_FALL_BACK, /* client: it would go on without a QKD key. The server answers the same */
    QR_DATA,      /* client: random bytes. Server: their complement, and the combiner in force */
} qr_message_kind;

typedef enum {
    QR_DENIED_LIMIT = 1,
    QR_DENIED_REPLAY,
    QR_DENIED_UNKNOWN_KEY,
    QR_DENIED_NO_KME,
    QR_DENIED_POLICY,
} qr_denial;

enum { QR_PROOF_BYTES = 32 };

typedef struct {
    uint8_t kind, length, body[QR_KEY_ID_MAX];
} qr_message;

typedef struct {
    qr_stream stream;
    WOLFSSL *session;
    int detail;
} qr_channel;

qr_status qr_send(qr_channel *channel, qr_message_kind kind, const void *body, size_t length);
qr_status qr_receive(qr_channel *channel, qr_message *message);
/* Runs the session's handshake, as its client or its server. */
qr_status qr_handshake(qr_channel *channel);
void qr_channel_close(qr_channel *channel);

#endif
