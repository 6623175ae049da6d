/* The pool's arithmetic, with no locking and no hardware. docs/firmware.md has the construction. */
#ifndef QRIG_POOL_H
#define QRIG_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hash.h"

#define QR_POOL_BYTES QR_HASH_BYTES
#define QR_POOL_BITS (8u * QR_POOL_BYTES)

/* All zeros is an empty pool. */
typedef struct {
    uint8_t key[QR_POOL_BYTES];
    unsigned credit; /* bits that no output has drawn on */
    bool seeded;     /* the credit has been full at least once */
} qr_pool;

void qr_pool_inject(qr_pool *pool, const uint8_t *data, size_t length, size_t bits);
/* Does not look at `seeded`: that is the caller's policy. */
void qr_pool_extract(qr_pool *pool, uint8_t *out, size_t length);

#endif
