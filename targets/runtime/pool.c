#include "pool.h"

#include <string.h>

#include "wipe.h"

enum { LABEL_INJECT = 0, LABEL_OUTPUT = 1, LABEL_NEXT_KEY = 2 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static unsigned bits_in(size_t bytes)
{
    return 8u * (unsigned)smaller(bytes, QR_POOL_BYTES);
}

void qr_pool_inject(qr_pool *pool, const uint8_t *data, size_t length, size_t bits)
{
    qr_hash(pool->key, LABEL_INJECT, data, length, pool->key);
    pool->credit = (unsigned)smaller(pool->credit + smaller(bits, bits_in(length)), QR_POOL_BITS);
    pool->seeded = pool->seeded || pool->credit == QR_POOL_BITS;
}

void qr_pool_extract(qr_pool *pool, uint8_t *out, size_t length)
{
    uint8_t block[QR_POOL_BYTES];
    qr_hash_key key;

    qr_hash_prepare(&key, pool->key);
    pool->credit -= (unsigned)smaller(pool->credit, bits_in(length));
    for (uint64_t index = 0; length > 0; index++) {
        uint8_t counter[8];
        size_t step = smaller(length, sizeof block);
        uint64_t rest = index;
        for (unsigned i = 0; i < sizeof counter; i++, rest >>= 8) {
            counter[i] = (uint8_t)rest;
        }
        qr_hash_prepared(&key, LABEL_OUTPUT, counter, sizeof counter, block);
        memcpy(out, block, step);
        out += step;
        length -= step;
    }
    /* Replacing the key is what keeps this output secret if the state leaks later. */
    qr_hash_prepared(&key, LABEL_NEXT_KEY, NULL, 0, pool->key);
    qr_wipe(&key, sizeof key);
    qr_wipe(block, sizeof block);
}
