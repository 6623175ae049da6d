#include "pool.h"

#include <stdlib.h>
#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/blake2.h>

#include "wipe.h"

enum { LABEL_INJECT = 0, LABEL_OUTPUT = 1, LABEL_NEXT_KEY = 2 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* out = BLAKE2s-256(key, label || data), keyed as in RFC 7693. out may be the key itself. */
static void derive(const uint8_t *key, uint8_t label, const uint8_t *data, size_t length,
                   uint8_t out[QR_POOL_BYTES])
{
    Blake2s hash;
    int failed = wc_InitBlake2s_WithKey(&hash, QR_POOL_BYTES, key, QR_POOL_BYTES);
    failed |= wc_Blake2sUpdate(&hash, &label, 1);
    while (length > 0) {
        size_t step = smaller(length, UINT32_MAX);
        failed |= wc_Blake2sUpdate(&hash, data, (word32)step);
        data += step;
        length -= step;
    }
    failed |= wc_Blake2sFinal(&hash, out, QR_POOL_BYTES);
    qr_wipe(&hash, sizeof hash);
    /* Only a bad argument fails these calls, and carrying on would hand out stale bytes. */
    if (failed) {
        abort();
    }
}

static unsigned bits_in(size_t bytes)
{
    return 8u * (unsigned)smaller(bytes, QR_POOL_BYTES);
}

void qr_pool_inject(qr_pool *pool, const uint8_t *data, size_t length, size_t bits)
{
    derive(pool->key, LABEL_INJECT, data, length, pool->key);
    pool->credit = (unsigned)smaller(pool->credit + smaller(bits, bits_in(length)), QR_POOL_BITS);
    pool->seeded = pool->seeded || pool->credit == QR_POOL_BITS;
}

void qr_pool_extract(qr_pool *pool, uint8_t *out, size_t length)
{
    uint8_t block[QR_POOL_BYTES];

    pool->credit -= (unsigned)smaller(pool->credit, bits_in(length));
    for (uint64_t index = 0; length > 0; index++) {
        uint8_t counter[8];
        size_t step = smaller(length, sizeof block);
        for (unsigned i = 0; i < sizeof counter; i++) {
            counter[i] = (uint8_t)(index >> (8 * i));
        }
        derive(pool->key, LABEL_OUTPUT, counter, sizeof counter, block);
        memcpy(out, block, step);
        out += step;
        length -= step;
    }
    /* Replacing the key is what keeps this output secret if the state leaks later. */
    derive(pool->key, LABEL_NEXT_KEY, NULL, 0, pool->key);
    qr_wipe(block, sizeof block);
}
