/* The signing key. Its private half is in the clear only on the heap, while one of these runs. */
#ifndef QRIG_KEYS_H
#define QRIG_KEYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "apdu.h"

/* The hash of an origin, and that of a challenge: SHA-512, or for ECDSA SHA-384. */
enum { QR_SIGNED_BYTES = 128, QR_SHORT_SIGNED_BYTES = 96 };

/* Each `out` has room for QR_OBJECT_MAX bytes. */
qr_status_word qr_keys_public(uint8_t *out, size_t *length);
/* Replaces the key, drops its certificate, and gives the public key. With `must_sign` the old key
 * stays unless the new one can sign, which takes more memory than making it. */
qr_status_word qr_keys_generate(unsigned algorithm, bool must_sign, uint8_t *out, size_t *length);
qr_status_word qr_keys_sign(uint8_t *message, size_t message_length, uint8_t *out, size_t *length);

#endif
