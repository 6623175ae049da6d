/* wolfSSL's ML-KEM, with our arithmetic, and an encryption that reads the cached matrix where it
 * lies. wolfSSL's copies it. Hashing, sampling, encoding and implicit rejection are wolfSSL's. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

#ifdef WOLFSSL_HAVE_MLKEM
#include <wolfssl/wolfcrypt/wc_mlkem.h>

#include "divert.h"

static void qr_mlkem_ntt(sword16 *poly);
static void qr_mlkem_invntt(sword16 *poly);
static void qr_mlkem_pointwise_acc_mont(sword16 *out, const sword16 *a, const sword16 *b,
                                        unsigned k);
static void qr_mlkem_keygen_c(sword16 *s, sword16 *t, sword16 *e, const sword16 *a, int k);
static int qr_mlkemkey_encapsulate(MlKemKey *key, const byte *message, byte *seed, byte *out);
#define mlkem_ntt(...) QR_DIVERT(mlkem_ntt, __VA_ARGS__)
#define mlkem_invntt(...) QR_DIVERT(mlkem_invntt, __VA_ARGS__)
#define mlkem_pointwise_acc_mont(...) QR_DIVERT(mlkem_pointwise_acc_mont, __VA_ARGS__)
#define mlkem_keygen_c(...) QR_DIVERT(mlkem_keygen_c, __VA_ARGS__)
#define mlkemkey_encapsulate(...) QR_DIVERT(mlkemkey_encapsulate, __VA_ARGS__)
#include <wolfcrypt/src/wc_mlkem.c>
#include <wolfcrypt/src/wc_mlkem_poly.c>

#include "mlkem_ntt.h"

/* The rank of ML-KEM-512, which has wider noise, and of ML-KEM-1024, which compresses less. */
enum { SMALLEST_K = 2, LARGEST_K = 4 };

static void qr_mlkem_pointwise_acc_mont(sword16 *out, const sword16 *a, const sword16 *b,
                                        unsigned k)
{
    inner_product(out, a, MLKEM_N, b, k);
}

/* t = A * s + e. FIPS 203, algorithm 13, steps 16 to 18. */
static void qr_mlkem_keygen_c(sword16 *s, sword16 *t, sword16 *e, const sword16 *a, int k)
{
    for (int i = 0; i < k; i++) {
        qr_mlkem_ntt(s + i * MLKEM_N);
    }
    for (int i = 0; i < k; i++, t += MLKEM_N, e += MLKEM_N, a += k * MLKEM_N) {
        inner_product(t, a, MLKEM_N, s, (unsigned)k);
        for (int j = 0; j < MLKEM_N; j++) {
            t[j] = (sword16)multiply(t[j], FACTOR(MINUS_2_32));
        }
        qr_mlkem_ntt(e);
        add(t, e);
    }
}

/* The byte after the seed counts the polynomials drawn from it. */
static int draw_noise(MlKemKey *key, sword16 *poly, byte *seed, byte eta)
{
    int error = mlkem_get_noise_eta1_c(&key->prf, poly, seed, eta);

    seed[WC_ML_KEM_SYM_SZ]++;
    return error;
}

/* Returns the end of what it wrote. */
static byte *compress_u(byte *out, sword16 *u, unsigned k)
{
#ifdef WOLFSSL_WC_ML_KEM_1024
    if (k == LARGEST_K) {
        mlkem_vec_compress_11(out, u);
        return out + k * MLKEM_N * 11 / 8;
    }
#endif
#if defined(WOLFSSL_WC_ML_KEM_512) || defined(WOLFSSL_WC_ML_KEM_768)
    mlkem_vec_compress_10(out, u, k);
#endif
    return out + k * MLKEM_N * 10 / 8;
}

static void compress_v(byte *out, sword16 *v, unsigned k)
{
#ifdef WOLFSSL_WC_ML_KEM_1024
    if (k == LARGEST_K) {
        mlkem_compress_5(out, v);
    }
#endif
#if defined(WOLFSSL_WC_ML_KEM_512) || defined(WOLFSSL_WC_ML_KEM_768)
    if (k != LARGEST_K) {
        mlkem_compress_4(out, v);
    }
#endif
}

/* FIPS 203, algorithm 14. `polys` has room for 2k + 1. */
static int encrypt(MlKemKey *key, unsigned k, sword16 *polys, const byte *message, byte *seed,
                   byte *out)
{
    sword16 *y = polys, *u = y + k * MLKEM_N, *term = u + k * MLKEM_N, *v = u;
    int error;

    mlkem_prf_init(&key->prf);
    seed[WC_ML_KEM_SYM_SZ] = 0;
    for (unsigned i = 0; i < k; i++) {
        byte eta = k == SMALLEST_K ? MLKEM_CBD_ETA3 : MLKEM_CBD_ETA2;
        if ((error = draw_noise(key, y + i * MLKEM_N, seed, eta)) != 0) {
            return error;
        }
        qr_mlkem_ntt(y + i * MLKEM_N);
    }
    for (unsigned i = 0; i < k; i++) {
        if ((error = draw_noise(key, term, seed, MLKEM_CBD_ETA2)) != 0) {
            return error;
        }
        inner_product(u + i * MLKEM_N, key->a + i * MLKEM_N, k * MLKEM_N, y, k);
        qr_mlkem_invntt(u + i * MLKEM_N);
        add(u + i * MLKEM_N, term);
    }
    out = compress_u(out, u, k);

    if ((error = draw_noise(key, term, seed, MLKEM_CBD_ETA2)) != 0) {
        return error;
    }
    inner_product(v, key->pub, MLKEM_N, y, k);
    qr_mlkem_invntt(v);
    add(v, term);
    mlkem_from_msg(term, message);
    add(v, term);
    compress_v(out, v, k);
    return 0;
}

static int qr_mlkemkey_encapsulate(MlKemKey *key, const byte *message, byte *seed, byte *out)
{
    /* Only a key that was made here has its matrix. */
    if ((key->flags & MLKEM_FLAG_A_SET) == 0) {
        return original_mlkemkey_encapsulate(key, message, seed, out);
    }
    unsigned k = (unsigned)mlkemkey_get_k(key);
    size_t size = (2 * k + 1) * MLKEM_N * sizeof(sword16);
    sword16 *polys = XMALLOC(size, key->heap, DYNAMIC_TYPE_TMP_BUFFER);
    if (polys == NULL) {
        return MEMORY_E;
    }
    int error = encrypt(key, k, polys, message, seed, out);
    ForceZero(polys, size);
    XFREE(polys, key->heap, DYNAMIC_TYPE_TMP_BUFFER);
    return error;
}
#endif
