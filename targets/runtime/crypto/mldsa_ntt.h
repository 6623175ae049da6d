/* ML-DSA's arithmetic modulo q, for mldsa.c. It follows wolfSSL's source, and uses its `zetas`. */
#include "compiler.h"

/* 2^64 / 256 modulo q: undoes the transform's growth and two Montgomery reductions. */
enum { INVERSE_SCALE = 41978 };

/* A multiplier, and its product with 1/q modulo 2^32. */
typedef struct {
    sword32 value, over_q;
} factor;

QR_INLINE sword32 high_word(sword32 a, sword32 b)
{
    return (sword32)((sword64)a * b >> 32);
}

QR_INLINE factor factor_of(sword32 value)
{
    return (factor){value, (sword32)((word32)value * MLDSA_QINV)};
}

/* a * b / 2^32 modulo q, of size at most q/2 + |a * b| / 2^32. The low words cancel. */
QR_INLINE sword32 multiply(sword32 a, factor b)
{
    return high_word(a, b.value) - high_word((sword32)((word32)a * (word32)b.over_q), MLDSA_Q);
}

/* Below 2^22 + 2^20 in size, for an input below 2^30 + 2^24. */
QR_INLINE sword32 reduce(sword32 a)
{
    return a - ((a + (1 << 22)) >> 23) * MLDSA_Q;
}

QR_INLINE void spread(sword32 *a, sword32 *b, factor zeta)
{
    sword32 product = multiply(*b, zeta);

    *b = *a - product;
    *a += product;
}

QR_INLINE void gather(sword32 *a, sword32 *b, factor zeta)
{
    sword32 difference = *b - *a;

    *a += *b;
    *b = multiply(difference, zeta);
}

/* The layers whose butterflies span 2 * gap and gap. */
QR_INLINE void forward_layers(sword32 *poly, int gap)
{
    const sword32 *end = poly + MLDSA_N;

    for (int k = MLDSA_N / (4 * gap); poly != end; k++, poly += 4 * gap) {
        factor outer = factor_of(zetas[k]);
        factor left = factor_of(zetas[2 * k]), right = factor_of(zetas[2 * k + 1]);
        for (sword32 *p = poly; p != poly + gap; p++) {
            sword32 a = p[0], b = p[gap], c = p[2 * gap], d = p[3 * gap];
            spread(&a, &c, outer);
            spread(&b, &d, outer);
            spread(&a, &b, left);
            spread(&c, &d, right);
            p[0] = a, p[gap] = b, p[2 * gap] = c, p[3 * gap] = d;
        }
    }
}

QR_INLINE void inverse_layers(sword32 *poly, int gap)
{
    const sword32 *end = poly + MLDSA_N;

    for (int k = MLDSA_N / (2 * gap) - 1; poly != end; k--, poly += 4 * gap) {
        factor outer = factor_of(zetas[k]);
        factor left = factor_of(zetas[2 * k + 1]), right = factor_of(zetas[2 * k]);
        for (sword32 *p = poly; p != poly + gap; p++) {
            sword32 a = p[0], b = p[gap], c = p[2 * gap], d = p[3 * gap];
            gather(&a, &b, left);
            gather(&c, &d, right);
            gather(&a, &c, outer);
            gather(&b, &d, outer);
            if (gap == 1) {
                /* Only sums grow. From here they double six times, which fits 31 bits. */
                a = reduce(a);
            }
            if (gap == MLDSA_N / 4) {
                factor scale = factor_of(INVERSE_SCALE);
                a = multiply(a, scale), b = multiply(b, scale);
                c = multiply(c, scale), d = multiply(d, scale);
            }
            p[0] = a, p[gap] = b, p[2 * gap] = c, p[3 * gap] = d;
        }
    }
}

/* FIPS 204, algorithm 41. Coefficients grow by less than 5q. */
static void ntt(sword32 poly[MLDSA_N])
{
    forward_layers(poly, 64);
    forward_layers(poly, 16);
    forward_layers(poly, 4);
    forward_layers(poly, 1);
}

/* Algorithm 42, times 2^32. Takes coefficients below 8q in size, and gives them below q. */
static void inverse_ntt(sword32 poly[MLDSA_N])
{
    inverse_layers(poly, 1);
    inverse_layers(poly, 4);
    inverse_layers(poly, 16);
    inverse_layers(poly, 64);
}
