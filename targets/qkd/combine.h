/* Making the data session's key from a handshake's secret and a QKD key. See docs/qkd.md. */
#ifndef QRIG_COMBINE_H
#define QRIG_COMBINE_H

#include <stdbool.h>
#include <stdint.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "kme.h"

/* These numbers are on the wire. */
typedef enum { QR_NO_COMBINER, QR_CONCATENATE, QR_XOR, QR_COMBINER_COUNT } qr_combiner;

typedef struct {
    char identity[QR_KEY_ID_MAX + 1];
    uint8_t key[QR_QKD_KEY_BYTES];
} qr_psk;

const char *qr_combiner_name(qr_combiner combiner);
/* QR_COMBINER_COUNT if there is none of that name. */
qr_combiner qr_combiner_named(const char *name);

bool qr_combine(qr_combiner combiner, const uint8_t exported[QR_QKD_KEY_BYTES],
                const qr_qkd_key *qkd, uint8_t out[QR_QKD_KEY_BYTES]);
/* From a finished handshake. */
bool qr_derive_psk(WOLFSSL *session, qr_combiner combiner, const qr_qkd_key *qkd, qr_psk *psk);

#endif
