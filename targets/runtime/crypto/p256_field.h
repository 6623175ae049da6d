/* Arithmetic modulo P-256's prime, in wolfSSL's form: nine limbs of 29 bits, times 2^256. Inputs
 * and outputs are from 0 to p, and may be the same array. Nothing branches on a value. */
#ifndef QRIG_CRYPTO_P256_FIELD_H
#define QRIG_CRYPTO_P256_FIELD_H

#include "limbs.h"

enum { P256_TOP_BITS = 256 - (LIMBS - 1) * LIMB_BITS };

/* 2^256 - 2^224 + 2^192 + 2^96 - 1. */
static const sword32 p256_sparse[LIMBS] = {-1, 0, 0, 1 << 9, 0, 0, 1 << 18, -(1 << 21), 1 << 24};

/* Carries signed limbs whose value is from -p to p, and adds p if it is negative. */
QR_INLINE void p256_finish(word32 out[LIMBS], const sword32 value[LIMBS])
{
    sword32 carry = 0;

    QR_UNROLLED
    for (int i = 0; i < LIMBS - 1; i++) {
        carry = (value[i] + carry) >> LIMB_BITS;
    }
    sword32 if_negative = (value[LIMBS - 1] + carry) >> 31;
    QR_SETTLE(if_negative);
    carry = 0;
    QR_UNROLLED
    for (int i = 0; i < LIMBS; i++) {
        sword32 limb = value[i] + (p256_sparse[i] & if_negative) + carry;
        out[i] = (word32)(i < LIMBS - 1 ? limb & LIMB_MASK : limb);
        carry = limb >> LIMB_BITS;
    }
}

/* Adds sign * limb * 2^shift to two neighbouring limbs. */
QR_INLINE void p256_add_shifted(sword32 pair[2], int sign, word32 limb, int shift)
{
    pair[0] += sign * (sword32)(limb << shift & LIMB_MASK);
    pair[1] += sign * (sword32)(limb >> (LIMB_BITS - shift));
}

/* Montgomery's reduction. p is -1 modulo 2^96, so each low limb is its own multiplier. A limb
 * gathers at most 2^31 - 1. */
QR_INLINE void p256_reduce(word32 out[LIMBS], sword32 t[2 * LIMBS])
{
    sword32 value[LIMBS];

    QR_UNROLLED
    for (int i = 0; i < LIMBS; i++) {
        word32 multiplier = (word32)t[i] & LIMB_MASK;
        if (i < LIMBS - 1) {
            t[i + 1] += t[i] >> LIMB_BITS;
        } else {
            multiplier &= (1u << P256_TOP_BITS) - 1;
        }
        p256_add_shifted(t + i + 3, 1, multiplier, 9);
        p256_add_shifted(t + i + 6, 1, multiplier, 18);
        p256_add_shifted(t + i + 7, -1, multiplier, 21);
        p256_add_shifted(t + i + 8, 1, multiplier, 24);
    }
    QR_UNROLLED
    for (int i = 0; i < LIMBS; i++) {
        word32 upper = (word32)t[LIMBS + i] << (LIMB_BITS - P256_TOP_BITS);
        value[i] = (t[LIMBS - 1 + i] >> P256_TOP_BITS) - p256_sparse[i] +
                   (sword32)(i < LIMBS - 1 ? upper & LIMB_MASK : upper);
    }
    p256_finish(out, value);
}

/* One input may be anything below 2^256. */
static void p256_multiply(word32 out[LIMBS], const word32 a[LIMBS], const word32 b[LIMBS])
{
    word32 product[2 * LIMBS];

    multiply_limbs(product, a, b);
    p256_reduce(out, (sword32 *)product);
}

static void p256_square(word32 out[LIMBS], const word32 a[LIMBS])
{
    word32 product[2 * LIMBS];

    square_limbs(product, a);
    p256_reduce(out, (sword32 *)product);
}

static void p256_add(word32 out[LIMBS], const word32 a[LIMBS], const word32 b[LIMBS])
{
    sword32 value[LIMBS];

    QR_UNROLLED
    for (int i = 0; i < LIMBS; i++) {
        value[i] = (sword32)(a[i] + b[i]) - p256_sparse[i];
    }
    p256_finish(out, value);
}

static void p256_subtract(word32 out[LIMBS], const word32 a[LIMBS], const word32 b[LIMBS])
{
    sword32 value[LIMBS];

    QR_UNROLLED
    for (int i = 0; i < LIMBS; i++) {
        value[i] = (sword32)a[i] - (sword32)b[i];
    }
    p256_finish(out, value);
}

/* Multiplies the low 256 bits of a by 2^256. */
static void p256_to_montgomery(word32 out[LIMBS], const word32 a[LIMBS])
{
    static const word32 power_512[LIMBS] = {0x00000003, 0x00000000, 0x1fffffc0,
                                            0x1ffff7ff, 0x1fffefff, 0x1fffffff,
                                            0x1ff7ffff, 0x009fffff, 0x00000000};

    for (int i = 0; i < LIMBS; i++) {
        out[i] = a[i];
    }
    out[LIMBS - 1] &= (1u << P256_TOP_BITS) - 1;
    p256_multiply(out, out, power_512);
}

#endif
