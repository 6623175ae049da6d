/* A client for a key management entity, by ETSI GS QKD 014 V1.1.1, with mutual TLS. */
#ifndef QRIG_KME_H
#define QRIG_KME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "errors.h"

/* An id is a UUID, of 36 characters. Some makers' are longer. */
enum { QR_QKD_KEY_BYTES = 32, QR_KEY_ID_MAX = 64 };

typedef struct {
    char id[QR_KEY_ID_MAX + 1];
    uint8_t bytes[QR_QKD_KEY_BYTES];
} qr_qkd_key;

typedef struct {
    const char *url;                    /* such as https://kme.example:443 */
    const char *peer;                   /* the other application's SAE id */
    const char *ca, *certificate, *key; /* PEM */
    bool reconnects;                    /* for every call, with a full handshake */
    uint32_t timeout_ms;
} qr_kme_settings;

typedef struct {
    int64_t stored_keys, key_bits;
    bool is_simulated; /* by its own word */
} qr_kme_state;

typedef struct qr_kme qr_kme;

/* Copies the settings, and does not connect yet. */
qr_kme *qr_kme_open(const qr_kme_settings *settings);
void qr_kme_close(qr_kme *kme);

/* After QR_KME_UNREACHABLE the detail is libcurl's error, and otherwise the HTTP status. */
qr_status qr_kme_status(qr_kme *kme, qr_kme_state *state, int *detail);
/* enc_keys. QR_NO_QKD_KEY if the store has run out. */
qr_status qr_kme_new_key(qr_kme *kme, qr_qkd_key *key, int *detail);
/* dec_keys, for the id that `key` holds. */
qr_status qr_kme_key_by_id(qr_kme *kme, qr_qkd_key *key, int *detail);
bool qr_is_key_id(const char *id, size_t length);

#endif
