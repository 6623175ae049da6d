#ifndef QRIG_SMALL_X25519_H
#define QRIG_SMALL_X25519_H

#include <stdint.h>

enum { QR_X25519_BYTES = 32 };

/* RFC 7748's function, with no heap, whichever algorithms the image's wolfSSL holds. */
void qr_small_x25519(uint8_t out[QR_X25519_BYTES], const uint8_t scalar[QR_X25519_BYTES],
                     const uint8_t point[QR_X25519_BYTES]);

#endif
