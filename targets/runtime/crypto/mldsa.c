/* wolfSSL's ML-DSA, with a verification that needs less heap. Everything in it is public.
 *
 * The matrix is multiplied in as it is sampled, each row is hashed as soon as it is known, and
 * what must be kept takes three bytes a coefficient. Decoding and every check are wolfSSL's. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

#ifdef WOLFSSL_HAVE_MLDSA
#include <wolfssl/wolfcrypt/dilithium.h>

#include "divert.h"
#include "prepared.h"

static int qr_mldsa_verify_with_mu(wc_MlDsaKey *key, const byte *mu, const byte *signature,
                                   word32 length, int *is_valid);
#define mldsa_verify_with_mu(...) QR_DIVERT(mldsa_verify_with_mu, __VA_ARGS__)
#ifdef QR_WITH_KNOWN
static int qr_mldsa_verify_ctx_msg(wc_MlDsaKey *key, const byte *context, byte context_length,
                                   const byte *message, word32 message_length,
                                   const byte *signature, word32 length, int *is_valid);
#define mldsa_verify_ctx_msg(...) QR_DIVERT(mldsa_verify_ctx_msg, __VA_ARGS__)
#endif
#include <wolfcrypt/src/wc_mldsa.c>

#include "mldsa_ntt.h"

#ifdef BIG_ENDIAN_ORDER
#error "SHAKE's state is read as little-endian bytes"
#endif

enum {
    SHAKE128_RATE = 168,
    SHAKE_SUFFIX = 0x1f,
    SHAKE_LAST_BIT = 0x80,
    CANDIDATE_MASK = (1 << 23) - 1
};

#define CANDIDATES(words)                                                                          \
    {words[0] & CANDIDATE_MASK, (words[0] >> 24 | words[1] << 8) & CANDIDATE_MASK,                 \
     (words[1] >> 16 | words[2] << 16) & CANDIDATE_MASK, words[2] >> 8 & CANDIDATE_MASK}

typedef struct {
    word16 low[MLDSA_N];
    sword8 high[MLDSA_N];
} packed_poly;

typedef struct {
    /* SHAKE128's state while the matrix is sampled, and a buffer at other times. */
    union {
        word64 lanes[25];
        word32 words[50];
        byte bytes[200];
    } scratch;
    const word32 *matrix; /* the entries that are still to come, if the key is prepared */
    sword32 poly[MLDSA_N];
    packed_poly minus_c, z[];
} workspace;

static void transform_and_pack(packed_poly *packed, sword32 poly[MLDSA_N])
{
    ntt(poly);
    for (int i = 0; i < MLDSA_N; i++) {
        sword32 value = reduce(poly[i]);
        packed->low[i] = (word16)value;
        packed->high[i] = (sword8)(value >> 16);
    }
}

QR_INLINE sword32 multiply_packed(sword32 a, const word16 *low, const sword8 *high)
{
    return multiply(a, factor_of(*high * 65536 + *low));
}

static void start_sampling(workspace *work, const byte *seed, byte row, byte column)
{
    byte *block = work->scratch.bytes;

    XMEMSET(block, 0, sizeof work->scratch);
    XMEMCPY(block, seed, MLDSA_PUB_SEED_SZ);
    block[MLDSA_PUB_SEED_SZ] = column;
    block[MLDSA_PUB_SEED_SZ + 1] = row;
    block[MLDSA_PUB_SEED_SZ + 2] = SHAKE_SUFFIX;
    block[SHAKE128_RATE - 1] = SHAKE_LAST_BIT;
}

/* Samples an entry of the matrix, and adds its product with z to the polynomial. FIPS 204,
 * algorithm 30, with four candidates from every three words. */
__attribute__((noinline)) static void add_sampled_product(workspace *work, const packed_poly *z)
{
    const word32 *const block_end = work->scratch.words + SHAKE128_RATE / 4, *next = block_end;
    const word16 *low = z->low;
    const sword8 *high = z->high;
    sword32 *sum = work->poly, *const end = sum + MLDSA_N;

    for (; sum != end; next += 3) {
        if (next == block_end) {
            BlockSha3(work->scratch.lanes);
            next = work->scratch.words;
        }
        const sword32 a[4] = CANDIDATES(next);
        if (sum <= end - 4 && a[0] < MLDSA_Q && a[1] < MLDSA_Q && a[2] < MLDSA_Q &&
            a[3] < MLDSA_Q) {
            QR_UNROLLED
            for (int i = 0; i < 4; i++) {
                sum[i] += multiply_packed(a[i], low + i, high + i);
            }
            sum += 4, low += 4, high += 4;
        } else {
            QR_UNROLLED
            for (int i = 0; i < 4; i++) {
                if (a[i] < MLDSA_Q && sum != end) {
                    *sum++ += multiply_packed(a[i], low++, high++);
                }
            }
        }
    }
}

#ifdef QR_WITH_KNOWN
/* The same for an entry that was sampled beforehand. */
static void add_stored_product(workspace *work, const packed_poly *z)
{
    const word32 *next = work->matrix;

    for (int at = 0; at < MLDSA_N; at += 4, next += 3) {
        const sword32 a[4] = CANDIDATES(next);
        QR_UNROLLED
        for (int i = 0; i < 4; i++) {
            work->poly[at + i] += multiply_packed(a[i], z->low + at + i, z->high + at + i);
        }
    }
    work->matrix = next;
}
#endif

/* Leaves one row of A * z - c * t1 * 2^d in the polynomial. */
static void compute_row(workspace *work, const wc_MlDsaKey *key, byte row)
{
    mldsa_decode_t1(key->p + MLDSA_PUB_SEED_SZ + row * (MLDSA_U * MLDSA_N / 8), work->poly);
    ntt(work->poly);
    for (int i = 0; i < MLDSA_N; i++) {
        work->poly[i] =
            multiply_packed(work->poly[i], &work->minus_c.low[i], &work->minus_c.high[i]);
    }
    for (byte column = 0; column < key->params->l; column++) {
#ifdef QR_WITH_KNOWN
        if (work->matrix != NULL) {
            add_stored_product(work, &work->z[column]);
            continue;
        }
#endif
        start_sampling(work, key->p, row, column);
        add_sampled_product(work, &work->z[column]);
    }
    inverse_ntt(work->poly);
}

/* Leaves the row of w1 in the scratch buffer, and returns its length. */
static word32 encode_row(workspace *work, const wc_MlDsaParams *params, const byte *hints, byte row,
                         byte *hints_used)
{
#ifndef WOLFSSL_NO_ML_DSA_44
    if (params->gamma2 == MLDSA_Q_LOW_88) {
        mldsa_use_hint_88(work->poly, hints, row, hints_used);
        mldsa_encode_w1_88(work->poly, work->scratch.bytes);
    }
#endif
#if !defined(WOLFSSL_NO_ML_DSA_65) || !defined(WOLFSSL_NO_ML_DSA_87)
    if (params->gamma2 == MLDSA_Q_LOW_32) {
        mldsa_use_hint_32(work->poly, hints, params->omega, row, hints_used);
        mldsa_encode_w1_32(work->poly, work->scratch.bytes);
    }
#endif
    return params->w1EncSz / params->k;
}

/* Returns whether z is short enough. */
static int load_z(workspace *work, const wc_MlDsaParams *params, const byte *encoded)
{
    for (int column = 0; column < params->l; column++) {
        mldsa_decode_gamma1(encoded, params->gamma1_bits, work->poly);
        if (!mldsa_check_low(work->poly, ((sword32)1 << params->gamma1_bits) - params->beta)) {
            return 0;
        }
        transform_and_pack(&work->z[column], work->poly);
        encoded += params->zEncSz / params->l;
    }
    return 1;
}

static int load_challenge(workspace *work, wc_MlDsaKey *key, const byte *commitment)
{
    const wc_MlDsaParams *params = key->params;
    int error = mldsa_sample_in_ball_ex(params->level, &key->shake, commitment, params->lambda / 4,
                                        params->tau, work->poly, work->scratch.bytes);

    for (int i = 0; i < MLDSA_N; i++) {
        work->poly[i] = -work->poly[i];
    }
    transform_and_pack(&work->minus_c, work->poly);
    return error;
}

/* Leaves the hash of mu and w1 in the scratch buffer. */
static int recompute_commitment(workspace *work, wc_MlDsaKey *key, const byte *mu,
                                const byte *hints)
{
    byte hints_used = 0;
    int error = wc_InitShake256(&key->shake, NULL, INVALID_DEVID);

    if (error == 0) {
        error = wc_Shake256_Update(&key->shake, mu, MLDSA_MU_SZ);
    }
    for (byte row = 0; error == 0 && row < key->params->k; row++) {
        compute_row(work, key, row);
        word32 length = encode_row(work, key->params, hints, row, &hints_used);
        error = wc_Shake256_Update(&key->shake, work->scratch.bytes, length);
    }
    if (error == 0) {
        error = wc_Shake256_Final(&key->shake, work->scratch.bytes, key->params->lambda / 4);
    }
    return error;
}

/* FIPS 204, algorithm 8, from mu onwards. */
static int verify(wc_MlDsaKey *key, const word32 *matrix, const byte *mu, const byte *signature,
                  word32 length, int *is_valid)
{
    const wc_MlDsaParams *params = key->params;
    const word32 commitment_length = params->lambda / 4;

    *is_valid = 0;
    if (length != params->sigSz) {
        return BUFFER_E;
    }
    const byte *z = signature + commitment_length, *hints = z + params->zEncSz;
    int error = mldsa_check_hint(hints, params->k, params->omega);
    if (error != 0) {
        return error;
    }
    workspace *work =
        XMALLOC(sizeof *work + params->l * sizeof(packed_poly), key->heap, DYNAMIC_TYPE_MLDSA);
    if (work == NULL) {
        return MEMORY_E;
    }
    work->matrix = matrix;
    if (load_z(work, params, z)) {
        error = load_challenge(work, key, signature);
        if (error == 0) {
            error = recompute_commitment(work, key, mu, hints);
        }
        *is_valid = error == 0 && XMEMCMP(signature, work->scratch.bytes, commitment_length) == 0;
    }
    XFREE(work, key->heap, DYNAMIC_TYPE_MLDSA);
    return error;
}

static int qr_mldsa_verify_with_mu(wc_MlDsaKey *key, const byte *mu, const byte *signature,
                                   word32 length, int *is_valid)
{
    return verify(key, NULL, mu, signature, length, is_valid);
}

#ifdef QR_WITH_KNOWN
/* A prepared key's tables are its hash, and then its matrix. */
static int qr_mldsa_verify_ctx_msg(wc_MlDsaKey *key, const byte *context, byte context_length,
                                   const byte *message, word32 message_length,
                                   const byte *signature, word32 length, int *is_valid)
{
    const wc_MlDsaParams *params = key == NULL ? NULL : key->params;
    const word32 *tables = params == NULL
                               ? NULL
                               : qr_tables_for(key->p, params->pkSz,
                                               MLDSA_TR_SZ + 3u * MLDSA_N * params->k * params->l);
    byte mu[MLDSA_MU_SZ];

    if (tables == NULL) {
        return original_mldsa_verify_ctx_msg(key, context, context_length, message, message_length,
                                             signature, length, is_valid);
    }
    int error = mldsa_hash256_ctx_msg(&key->shake, (const byte *)tables, MLDSA_TR_SZ, 0, context,
                                      context_length, message, message_length, mu, sizeof mu);
    return error != 0 ? error
                      : verify(key, tables + MLDSA_TR_SZ / 4, mu, signature, length, is_valid);
}
#endif
#endif
