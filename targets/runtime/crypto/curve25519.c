/* wolfSSL's X25519 for 32-bit processors, with a ladder on our field arithmetic. The blinding, the
 * final division and every check are wolfSSL's. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

#if defined(WOLFSSL_CURVE25519_BLINDING) && !defined(CURVED25519_128BIT)
#include <wolfssl/wolfcrypt/curve25519.h>

#include "wipe.h"
#include "x25519_field.h"

/* (486662 + 2) / 4. */
enum { A_24 = 121666 };

typedef struct {
    element x, z;
} point;

typedef struct {
    element base, a, b, c, d;
    point low, high;
} ladder;

static void swap_if(ladder *state, const byte *bits, unsigned index)
{
    word32 mask = -(word32)(bits[index / 8] >> index % 8 & 1);

    QR_SETTLE(mask);
    QR_UNROLLED
    for (int i = 0; i < LIMBS; i++) {
        word32 x = (state->low.x[i] ^ state->high.x[i]) & mask;
        word32 z = (state->low.z[i] ^ state->high.z[i]) & mask;
        state->low.x[i] ^= x, state->high.x[i] ^= x;
        state->low.z[i] ^= z, state->high.z[i] ^= z;
    }
}

/* RFC 7748, section 5: high += low, and low doubles. */
static void step(ladder *s)
{
    x25519_sum_and_difference(s->a, s->b, s->low.x, s->low.z);
    x25519_sum_and_difference(s->c, s->d, s->high.x, s->high.z);
    x25519_multiply(s->d, s->d, s->a);
    x25519_multiply(s->c, s->c, s->b);
    x25519_sum_and_difference(s->high.x, s->high.z, s->d, s->c);
    x25519_square(s->high.x, s->high.x);
    x25519_square(s->high.z, s->high.z);
    x25519_multiply(s->high.z, s->high.z, s->base);

    x25519_square(s->a, s->a);
    x25519_square(s->b, s->b);
    x25519_multiply(s->low.x, s->a, s->b);
    x25519_sum_and_difference(s->c, s->d, s->a, s->b);
    x25519_add_multiple(s->c, s->b, s->d, A_24);
    x25519_multiply(s->low.z, s->d, s->c);
}

static void encode_affine(byte out[X25519_BYTES], point *result)
{
    fe x, z;

    x25519_encode(out, result->x);
    fe_frombytes(x, out);
    x25519_encode(out, result->z);
    fe_frombytes(z, out);
    fe_invert(z, z);
    fe_mul(x, x, z);
    fe_tobytes(out, x);
    qr_wipe(x, sizeof x);
    qr_wipe(z, sizeof z);
}

/* wolfSSL splits the ladder's swaps between `masked` and `mask`, so that no swap follows a bit of
 * the scalar, and gives a random Z to start from. */
static int blinded_ladder(byte *out, const byte *masked, const byte *mask, const byte *base,
                          const byte *random_z)
{
    ladder state = {.low.x = {1}};

    x25519_decode(state.base, base);
    x25519_decode(state.high.z, random_z);
    x25519_multiply(state.high.x, state.base, state.high.z);
    for (int bit = 8 * X25519_BYTES - 1; bit >= 0; bit--) {
        swap_if(&state, mask, (unsigned)bit);
        swap_if(&state, masked, (unsigned)bit);
        if (bit > 0) {
            step(&state);
        }
    }
    encode_affine(out, &state.low);
    qr_wipe(&state, sizeof state);
    return 0;
}

#define curve25519_blind blinded_ladder
#endif
#include <wolfcrypt/src/curve25519.c>
