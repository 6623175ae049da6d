#ifndef QRIG_HASH_H
#define QRIG_HASH_H

#include <stddef.h>
#include <stdint.h>

#define QR_HASH_BYTES 32u

/* out = BLAKE2s-256(label || data), keyed as in RFC 7693 unless the key is NULL. out may be the key
 * itself. Leaves nothing of the key, the data or the result on the stack. */
void qr_hash(const uint8_t *key, uint8_t label, const uint8_t *data, size_t length,
             uint8_t out[QR_HASH_BYTES]);

/* A key that has been hashed already, which halves the cost of each short message. It is as secret
 * as the key: wipe it. */
typedef struct {
    uint32_t chain[8];
} qr_hash_key;

void qr_hash_prepare(qr_hash_key *prepared, const uint8_t key[QR_HASH_BYTES]);
void qr_hash_prepared(const qr_hash_key *prepared, uint8_t label, const uint8_t *data,
                      size_t length, uint8_t out[QR_HASH_BYTES]);

#endif
