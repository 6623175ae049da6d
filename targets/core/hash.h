#ifndef QRIG_HASH_H
#define QRIG_HASH_H

#include <stddef.h>
#include <stdint.h>

#define QR_HASH_BYTES 32u

/* out = BLAKE2s-256(label || data), keyed as in RFC 7693 unless the key is NULL. out may be the key
 * itself. Leaves nothing of the key, the data or the result on the stack. */
void qr_hash(const uint8_t *key, uint8_t label, const uint8_t *data, size_t length,
             uint8_t out[QR_HASH_BYTES]);

#endif
