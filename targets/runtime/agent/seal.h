/* Secrets that cross the console sealed to a one-time key of the board's, since a console may be
 * carried over a network. docs/firmware.md has the construction. */
#ifndef QRIG_SEAL_H
#define QRIG_SEAL_H

#include "application.h"

/* The sender's public key comes before the secret, and a tag after it. */
enum { QR_SEAL_OVERHEAD = 64 };

/* A secret opens only for the purpose that it was sealed for. New purposes go at the end. */
typedef enum {
    QR_SEAL_WIFI_PASSWORD = 1,
    QR_SEAL_TOKEN_COMMAND,
    QR_SEAL_CLIENT_KEY,
    QR_SEAL_PSK,
} qr_seal_purpose;

/* The command "seal", which makes a key in place of any other and replies with its public half. */
qr_handler qr_seal_make_key;

/* Opens a secret of any length where it lies, so a long one can first arrive in pieces. On success
 * the buffer starts with the secret, and `length` is the secret's. Either way the key is spent. */
QR_MUST_CHECK bool qr_seal_open(qr_seal_purpose purpose, uint8_t *sealed, size_t *length);

#endif
