/* A private copy of wolfSSL's small X25519. It has settings of its own and exports none of
 * wolfSSL's names, so the wolfSSL that is measured stays as it is. */
#include "small_x25519.h"

#undef WOLFSSL_USER_SETTINGS
#define WOLFSSL_CUSTOM_CONFIG
#define WOLFCRYPT_ONLY
#define SINGLE_THREADED
#define NO_FILESYSTEM
#define NO_ASN_TIME
#define WC_NO_RNG
#define NO_RSA
#define HAVE_CURVE25519
#define CURVE25519_SMALL
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

#undef WOLFSSL_LOCAL
#define WOLFSSL_LOCAL static
#pragma GCC diagnostic ignored "-Wunused-function"
#include <wolfcrypt/src/fe_low_mem.c>

#include "wipe.h"

void qr_small_x25519(uint8_t out[QR_X25519_BYTES], const uint8_t scalar[QR_X25519_BYTES],
                     const uint8_t point[QR_X25519_BYTES])
{
    uint8_t clamped[QR_X25519_BYTES], masked[QR_X25519_BYTES];

    memcpy(clamped, scalar, sizeof clamped);
    clamped[0] &= 0xf8;
    clamped[31] = (clamped[31] & 0x7f) | 0x40;
    memcpy(masked, point, sizeof masked);
    masked[31] &= 0x7f;
    curve25519(out, clamped, masked);
    qr_wipe(clamped, sizeof clamped);
}
