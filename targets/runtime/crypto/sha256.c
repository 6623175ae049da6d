/* wolfSSL's SHA-256, with a compression that reads its input in place and does not allocate. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>
#include <wolfssl/wolfcrypt/sha256.h>

#include "compiler.h"
#include "divert.h"
#include "sha256.h"

static int qr_Sha256Update(wc_Sha256 *hash, const byte *data, word32 length);
static int qr_Sha256Final(wc_Sha256 *hash);
#define Sha256Final(...) QR_DIVERT(Sha256Final, __VA_ARGS__)
#define Sha256Update(...) QR_DIVERT(Sha256Update, __VA_ARGS__)
#include <wolfcrypt/src/sha256.c>

enum { BLOCK_WORDS = 16, STATE_WORDS = 8, STEPS = 64 };

QR_INLINE word32 rotate_right(word32 word, unsigned bits)
{
    return word >> bits | word << (32 - bits);
}

/* FIPS 180-4, section 6.2.2, step 1. */
QR_INLINE void expand(word32 schedule[STEPS])
{
    for (word32 *w = schedule + BLOCK_WORDS; w != schedule + STEPS; w += 8) {
        QR_UNROLLED
        for (int i = 0; i < 8; i++) {
            word32 far = w[i - 15], near = w[i - 2];
            w[i] = w[i - 16] + (rotate_right(far, 7) ^ rotate_right(far, 18) ^ far >> 3) +
                   w[i - 7] + (rotate_right(near, 17) ^ rotate_right(near, 19) ^ near >> 10);
        }
    }
}

/* Steps 2 to 4. The variables change names instead of places. Wipes the schedule. */
QR_INLINE void run_steps(word32 digest[STATE_WORDS], word32 schedule[STEPS])
{
    word32 v[STATE_WORDS];

    QR_UNROLLED
    for (int i = 0; i < STATE_WORDS; i++) {
        v[i] = digest[i];
    }
    word32 b_xor_c = v[1] ^ v[2];
    const word32 *constant = K;
    for (word32 *w = schedule; w != schedule + STEPS; w += STATE_WORDS, constant += STATE_WORDS) {
        QR_UNROLLED
        for (int i = 0; i < STATE_WORDS; i++) {
            word32 a = v[(8 - i) % 8], b = v[(9 - i) % 8];
            word32 e = v[(12 - i) % 8], f = v[(13 - i) % 8], g = v[(14 - i) % 8];
            word32 *d = &v[(11 - i) % 8], *h = &v[(15 - i) % 8];
            *h += (rotate_right(e, 6) ^ rotate_right(e, 11) ^ rotate_right(e, 25)) +
                  (g ^ (e & (f ^ g))) + constant[i] + w[i];
            *d += *h;
            *h += (rotate_right(a, 2) ^ rotate_right(a, 13) ^ rotate_right(a, 22)) +
                  (b ^ ((a ^ b) & b_xor_c));
            b_xor_c = a ^ b;
            w[i] = 0;
        }
    }
    QR_UNROLLED
    for (int i = 0; i < STATE_WORDS; i++) {
        digest[i] += v[i];
    }
    /* Keeps the zeros from being dropped as dead stores. */
    WC_BARRIER_DATA(schedule);
}

void qr_sha256_compress(word32 digest[STATE_WORDS], const byte *block)
{
    word32 schedule[STEPS];

    for (word32 *w = schedule; w != schedule + BLOCK_WORDS; w += 4) {
        QR_UNROLLED
        for (int i = 0; i < 4; i++, block += 4) {
            w[i] =
                (word32)block[0] << 24 | (word32)block[1] << 16 | (word32)block[2] << 8 | block[3];
        }
    }
    expand(schedule);
    run_steps(digest, schedule);
}

static int qr_Sha256Update(wc_Sha256 *hash, const byte *data, word32 length)
{
    byte *buffer = (byte *)hash->buffer;

    if (hash->buffLen >= WC_SHA256_BLOCK_SIZE) {
        return BUFFER_E;
    }
    AddLength(hash, length);
    while (length > 0) {
        word32 step = min(length, WC_SHA256_BLOCK_SIZE - hash->buffLen);
        if (step == WC_SHA256_BLOCK_SIZE) {
            qr_sha256_compress(hash->digest, data);
        } else {
            XMEMCPY(buffer + hash->buffLen, data, step);
            hash->buffLen = (hash->buffLen + step) % WC_SHA256_BLOCK_SIZE;
            if (hash->buffLen == 0) {
                qr_sha256_compress(hash->digest, buffer);
            }
        }
        data += step;
        length -= step;
    }
    return 0;
}

/* Section 5.1.1. */
static int qr_Sha256Final(wc_Sha256 *hash)
{
    byte *buffer = (byte *)hash->buffer;

    if (hash->buffLen >= WC_SHA256_BLOCK_SIZE) {
        return BAD_STATE_E;
    }
    XMEMSET(buffer + hash->buffLen, 0, WC_SHA256_BLOCK_SIZE - hash->buffLen);
    buffer[hash->buffLen] = 0x80;
    if (hash->buffLen >= WC_SHA256_PAD_SIZE) {
        qr_sha256_compress(hash->digest, buffer);
        XMEMSET(buffer, 0, WC_SHA256_PAD_SIZE);
    }
    c32toa(hash->hiLen << 3 | hash->loLen >> 29, buffer + WC_SHA256_PAD_SIZE);
    c32toa(hash->loLen << 3, buffer + WC_SHA256_PAD_SIZE + 4);
    qr_sha256_compress(hash->digest, buffer);
    return 0;
}
