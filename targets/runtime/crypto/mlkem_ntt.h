/* ML-KEM's arithmetic modulo q, for mlkem.c. It follows wolfSSL's source, and uses its `zetas`.
 *
 * Products are reduced by Plantard's method, which takes two multiplications and no branch. */
#include "compiler.h"

/* Modulo q: -2^32, 2^48 and 1/128. */
enum { MINUS_2_32 = 1976, POWER_2_48 = 2293, ONE_OVER_128 = 3303 };
#define ONE_OVER_Q 0x6ba8f301u /* modulo 2^32 */

/* A multiplier x is held as (-x * 2^32 mod q) / q, modulo 2^32. */
typedef word32 factor;
#define FACTOR(x) ((word32)(x) % MLKEM_Q * MINUS_2_32 % MLKEM_Q * ONE_OVER_Q)

/* a * x modulo q, from 0 to q - 1, for an a below 2^19 in size. The offset makes the product that
 * the high word drops positive. */
QR_INLINE sword32 multiply(sword32 a, factor x)
{
    return (sword32)((word64)((word32)a * x + (1u << 19)) * MLKEM_Q >> 32);
}

/* a / -2^32 modulo q, from 0 to q - 1, for an a below 2^19 * q in size. */
QR_INLINE sword32 reduce(sword32 a)
{
    return multiply(a, ONE_OVER_Q);
}

/* Zeta number k, times -2^32. wolfSSL's table holds it times 2^16. */
QR_INLINE sword32 scaled_zeta(int k)
{
    return multiply(zetas[k], POWER_2_48 * ONE_OVER_Q);
}

QR_INLINE factor zeta_factor(int k)
{
    return (word32)scaled_zeta(k) * ONE_OVER_Q;
}

/* Two or three layers at once, of which the narrowest has butterflies that span `gap`. */
QR_INLINE void forward_layers(sword16 *poly, int layers, int gap)
{
    const int width = 1 << layers;
    const sword16 *end = poly + MLKEM_N;

    for (int k = MLKEM_N / (width * gap); poly != end; k++, poly += width * gap) {
        factor zeta[8];
        QR_UNROLLED
        for (int node = 1; node < width; node++) {
            int first = node < 2 ? 1 : node < 4 ? 2 : 4;
            zeta[node] = zeta_factor(k * first + node - first);
        }
        for (sword16 *p = poly; p != poly + gap; p++) {
            sword32 v[8];
            QR_UNROLLED
            for (int i = 0; i < width; i++) {
                v[i] = p[i * gap];
            }
            QR_UNROLLED
            for (int layer = layers - 1; layer >= 0; layer--) {
                QR_UNROLLED
                for (int i = 0; i < width; i++) {
                    int partner = i | 1 << layer;
                    if (partner != i) {
                        sword32 product = multiply(v[partner], zeta[(width + i) >> (layer + 1)]);
                        v[partner] = v[i] - product;
                        v[i] += product;
                    }
                }
            }
            QR_UNROLLED
            for (int i = 0; i < width; i++) {
                p[i * gap] = (sword16)(gap == 2 ? multiply(v[i], FACTOR(1)) : v[i]);
            }
        }
    }
}

/* Coefficients are never negative here, and reach 16q between passes, so they are unsigned. */
QR_INLINE void inverse_layers(word16 *poly, int layers, int gap)
{
    const int width = 1 << layers;
    const int is_last = width * gap == MLKEM_N;
    const factor scale = FACTOR(ONE_OVER_128 * MINUS_2_32);
    const word16 *end = poly + MLKEM_N;

    for (int k = 2 * MLKEM_N / (width * gap) - 1; poly != end; k--, poly += width * gap) {
        factor zeta[8];
        QR_UNROLLED
        for (int node = 1; node < width; node++) {
            int first = node < 2 ? 1 : node < 4 ? 2 : 4;
            zeta[node] = zeta_factor(k * first + 2 * first - 1 - node);
        }
        for (word16 *p = poly; p != poly + gap; p++) {
            sword32 v[8];
            QR_UNROLLED
            for (int i = 0; i < width; i++) {
                v[i] = p[i * gap];
            }
            QR_UNROLLED
            for (int layer = 0; layer < layers; layer++) {
                QR_UNROLLED
                for (int i = 0; i < width; i++) {
                    int partner = i | 1 << layer;
                    if (partner != i) {
                        sword32 difference = v[partner] - v[i];
                        v[i] += v[partner];
                        v[partner] = multiply(difference, zeta[(width + i) >> (layer + 1)]);
                    }
                }
            }
            QR_UNROLLED
            for (int i = 0; i < width; i++) {
                p[i * gap] = (word16)(is_last ? multiply(v[i], scale) : v[i]);
            }
        }
    }
}

/* FIPS 203, algorithm 9. Takes coefficients up to q in size, and gives them from 0 to q - 1. */
static void qr_mlkem_ntt(sword16 *poly)
{
    forward_layers(poly, 3, 32);
    forward_layers(poly, 2, 8);
    forward_layers(poly, 2, 2);
}

/* Algorithm 10, times -2^32 to make up for inner_product. Coefficients are from 0 to q - 1. */
static void qr_mlkem_invntt(sword16 *poly)
{
    inverse_layers((word16 *)poly, 2, 2);
    inverse_layers((word16 *)poly, 2, 8);
    inverse_layers((word16 *)poly, 3, 32);
}

/* Algorithm 11, summed over k pairs and divided by -2^32. The polynomials of a are `stride`
 * coefficients apart. out may be the first of b. */
static void inner_product(sword16 *out, const sword16 *a, unsigned stride, const sword16 *b,
                          unsigned k)
{
    for (int group = 0; group < MLKEM_N / 4; group++, out += 4, a += 4, b += 4) {
        sword32 even[2] = {0}, odd[2] = {0}, cross[2] = {0};
        for (unsigned j = 0; j < k; j++) {
            const sword16 *x = a + j * stride, *y = b + j * MLKEM_N;
            QR_UNROLLED
            for (int i = 0; i < 2; i++) {
                even[i] += x[2 * i] * y[2 * i];
                odd[i] += x[2 * i + 1] * y[2 * i + 1];
                cross[i] += x[2 * i] * y[2 * i + 1] + x[2 * i + 1] * y[2 * i];
            }
        }
        sword32 zeta = scaled_zeta(MLKEM_N / 4 + group);
        out[0] = (sword16)reduce(even[0] + reduce(odd[0]) * zeta);
        out[1] = (sword16)reduce(cross[0]);
        out[2] = (sword16)reduce(even[1] - reduce(odd[1]) * zeta);
        out[3] = (sword16)reduce(cross[1]);
    }
}

/* sum += term, from 0 to q - 1. */
static void add(sword16 *sum, const sword16 *term)
{
    for (int i = 0; i < MLKEM_N; i++) {
        sum[i] = (sword16)multiply(sum[i] + term[i], FACTOR(1));
    }
}
