/* Products of numbers held in nine limbs of 29 bits, for processors without a carry flag.
 * Every limb must be below 2^29, and the last below 2^26. Nothing branches on a value. */
#ifndef QRIG_CRYPTO_LIMBS_H
#define QRIG_CRYPTO_LIMBS_H

#include <wolfssl/wolfcrypt/types.h>

#include "compiler.h"

enum { LIMBS = 9, LIMB_BITS = 29, LIMB_MASK = (1 << LIMB_BITS) - 1, SPARE_BITS = 32 - LIMB_BITS };

/* A sum of products, in two words that never carry into each other: the sum modulo 2^32, and the
 * sum of each product's bits above the 29th. Together they give the rest, for up to 8 terms. */
typedef struct {
    word32 wrapped, above;
} column;

QR_INLINE word32 bits_above_limb(word32 limb, word32 multiplier)
{
    return (word32)((word64)(limb << SPARE_BITS) * multiplier >> 32);
}

QR_INLINE void add_product(column *sum, word32 limb, word32 multiplier)
{
    sum->wrapped += limb * multiplier;
    sum->above += bits_above_limb(limb, multiplier);
    QR_SETTLE(sum->wrapped);
    QR_SETTLE(sum->above);
}

/* Makes `above` exact, after which the column counts as one term. */
QR_INLINE void carry_within(column *sum)
{
    sum->above += (sum->wrapped - (sum->above << LIMB_BITS)) >> LIMB_BITS;
}

/* Returns the column's limb, and leaves its carry as the first term of the next. */
QR_INLINE word32 take_limb(column *sum)
{
    word32 limb = sum->wrapped & LIMB_MASK;

    carry_within(sum);
    *sum = (column){sum->above, sum->above >> LIMB_BITS};
    return limb;
}

QR_INLINE void multiply_limbs(word32 out[2 * LIMBS], const word32 a[LIMBS], const word32 b[LIMBS])
{
    column sum = {0, 0};

    QR_UNROLLED
    for (int k = 0; k < 2 * LIMBS - 1; k++) {
        int terms = 1;
        QR_UNROLLED
        for (int i = 0; i < LIMBS; i++) {
            if (i <= k && k - i < LIMBS) {
                if (terms++ == 8) {
                    carry_within(&sum);
                }
                add_product(&sum, a[i], b[k - i]);
            }
        }
        out[k] = take_limb(&sum);
        QR_SETTLE(out[k]);
    }
    out[2 * LIMBS - 1] = sum.wrapped;
}

QR_INLINE void square_limbs(word32 out[2 * LIMBS], const word32 a[LIMBS])
{
    column sum = {0, 0};

    QR_UNROLLED
    for (int k = 0; k < 2 * LIMBS - 1; k++) {
        QR_UNROLLED
        for (int i = 0; i < LIMBS; i++) {
            if (2 * i <= k && k - i < LIMBS) {
                add_product(&sum, a[i], 2 * i == k ? a[i] : 2 * a[k - i]);
            }
        }
        out[k] = take_limb(&sum);
        QR_SETTLE(out[k]);
    }
    out[2 * LIMBS - 1] = sum.wrapped;
}

#endif
