/* Arithmetic modulo 2^255 - 19, in nine limbs of 29 bits. Products are below 2^255 + 2^250. Sums
 * and differences take products, and are fit only to be multiplied. An output may be one of the
 * inputs. Nothing branches on a value. */
#ifndef QRIG_CRYPTO_X25519_FIELD_H
#define QRIG_CRYPTO_X25519_FIELD_H

#include "limbs.h"

enum { X25519_BYTES = 32, X25519_TOP_BITS = 255 - (LIMBS - 1) * LIMB_BITS };
/* 2^255 and 2^261, modulo p. */
enum { WRAP_255 = 19, WRAP_261 = WRAP_255 << (LIMB_BITS - X25519_TOP_BITS) };

typedef word32 element[LIMBS];

/* out = a + b * small, for a `small` below 2^17. The top limb is cut first, so one pass does. */
QR_INLINE void x25519_add_multiple(element out, const element a, const element b, word32 small)
{
    const int last = LIMBS - 1;
    word32 top = a[last] + (b[last] * small & LIMB_MASK);
    word32 carry = (top >> X25519_TOP_BITS) * WRAP_255 + bits_above_limb(small, b[last]) * WRAP_261;

    QR_UNROLLED
    for (int i = 0; i < last; i++) {
        word32 limb = a[i] + (b[i] * small & LIMB_MASK) + carry;
        carry = (limb >> LIMB_BITS) + bits_above_limb(small, b[i]);
        out[i] = limb & LIMB_MASK;
    }
    out[last] = (top & ((1u << X25519_TOP_BITS) - 1)) + carry;
}

static void x25519_multiply(element out, const element a, const element b)
{
    word32 product[2 * LIMBS];

    multiply_limbs(product, a, b);
    x25519_add_multiple(out, product, product + LIMBS, WRAP_261);
}

static void x25519_square(element out, const element a)
{
    word32 product[2 * LIMBS];

    square_limbs(product, a);
    x25519_add_multiple(out, product, product + LIMBS, WRAP_261);
}

/* Adding 2p keeps the difference positive. */
static void x25519_sum_and_difference(element sum, element difference, const element a,
                                      const element b)
{
    static const sword32 twice_p[LIMBS] = {-2 * WRAP_255, [LIMBS - 1] = 2 << X25519_TOP_BITS};
    sword32 plus = 0, minus = 0;

    QR_UNROLLED
    for (int i = 0; i < LIMBS; i++) {
        plus = (plus >> LIMB_BITS) + (sword32)(a[i] + b[i]);
        minus = (minus >> LIMB_BITS) + (sword32)a[i] - (sword32)b[i] + twice_p[i];
        sum[i] = (word32)plus & LIMB_MASK;
        difference[i] = (word32)minus & LIMB_MASK;
    }
}

/* Ignores the top bit, as RFC 7748 asks. */
static void x25519_decode(element out, const byte bytes[X25519_BYTES])
{
    for (int i = 0; i < LIMBS; i++) {
        out[i] = 0;
    }
    for (unsigned i = 0; i < X25519_BYTES; i++) {
        unsigned limb = 8 * i / LIMB_BITS, shift = 8 * i % LIMB_BITS;
        out[limb] |= (word32)bytes[i] << shift & LIMB_MASK;
        if (limb + 1 < LIMBS) {
            out[limb + 1] |= (word32)bytes[i] >> (LIMB_BITS - shift);
        }
    }
    out[LIMBS - 1] &= (1u << X25519_TOP_BITS) - 1;
}

/* Takes a product, and leaves it below 2^255, though perhaps not below p. */
static void x25519_encode(byte bytes[X25519_BYTES], element a)
{
    x25519_add_multiple(a, a, a, 0);
    for (unsigned i = 0; i < X25519_BYTES; i++) {
        unsigned limb = 8 * i / LIMB_BITS, shift = 8 * i % LIMB_BITS;
        word32 above = limb + 1 < LIMBS ? a[limb + 1] : 0;
        bytes[i] = (byte)(a[limb] >> shift | above << (LIMB_BITS - shift));
    }
}

#endif
