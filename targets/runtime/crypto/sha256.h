#ifndef QRIG_CRYPTO_SHA256_H
#define QRIG_CRYPTO_SHA256_H

#include <wolfssl/wolfcrypt/types.h>

/* Takes one block of 64 bytes into the state. */
void qr_sha256_compress(word32 state[8], const byte *block);

#endif
