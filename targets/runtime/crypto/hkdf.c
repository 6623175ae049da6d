/* wolfSSL's key derivation, with an HKDF on SHA-256 that works in whole blocks, and that does not
 * hash the same pads again. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>
#include <wolfssl/wolfcrypt/hmac.h>
#include <wolfssl/wolfcrypt/kdf.h>

#include "hkdf.h"
#include "sha256.h"

static int extract(int hash, const byte *salt, word32 salt_length, const byte *secret,
                   word32 length, byte *out, void *heap, int device);
static int expand(int hash, const byte *key, word32 key_length, const byte *info,
                  word32 info_length, byte *out, word32 length, void *heap, int device);
#define wc_HKDF_Extract_ex(...) extract(__VA_ARGS__)
#define wc_HKDF_Expand_ex(...) expand(__VA_ARGS__)
#include <wolfcrypt/src/kdf.c>

enum { DIGEST = WC_SHA256_DIGEST_SIZE, BLOCK = WC_SHA256_BLOCK_SIZE, WORDS = DIGEST / 4 };
/* What a block holds besides its padding. */
enum { LAST_BLOCK_ROOM = BLOCK - 9 };

typedef union {
    byte bytes[BLOCK];
    word32 words[BLOCK / 4];
} block;

typedef struct {
    word32 key[WORDS], inner[WORDS], outer[WORDS];
} hmac_pads;

/* The client's secret and the server's take turns. */
enum { KEPT = 2 };

static struct {
    hmac_pads pads[KEPT];
    unsigned stored;
    int has_early_secret;
    word32 early_input[WORDS], early_secret[WORDS];
} *cache;

void qr_hkdf_remember(void)
{
    qr_hkdf_forget();
    if ((cache = XMALLOC(sizeof *cache, NULL, DYNAMIC_TYPE_SECRET)) != NULL) {
        cache->stored = cache->has_early_secret = 0;
    }
}

void qr_hkdf_forget(void)
{
    if (cache != NULL) {
        ForceZero(cache, sizeof *cache);
        XFREE(cache, NULL, DYNAMIC_TYPE_SECRET);
    }
    cache = NULL;
}

/* Which secrets are equal follows from the protocol, so only the comparison must be steady. */
static int are_equal(const word32 one[WORDS], const word32 other[WORDS])
{
    word32 difference = 0;

    for (int i = 0; i < WORDS; i++) {
        difference |= one[i] ^ other[i];
    }
    return difference == 0;
}

static void hash_pad(word32 state[WORDS], const word32 key[WORDS], word32 pad, block *work)
{
    /* FIPS 180-4, section 5.3.3. */
    static const word32 initial[WORDS] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                          0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

    for (int i = 0; i < WORDS; i++) {
        state[i] = initial[i];
        work->words[i] = key[i] ^ pad;
        work->words[WORDS + i] = pad;
    }
    qr_sha256_compress(state, work->bytes);
}

/* RFC 2104, section 4. */
static void hash_pads(hmac_pads *pads, block *work)
{
    hash_pad(pads->inner, pads->key, 0x36363636, work);
    hash_pad(pads->outer, pads->key, 0x5c5c5c5c, work);
}

/* Hashes the start of `work` after a pad, and leaves the digest at its start. */
static void finish(const word32 after_pad[WORDS], block *work, word32 length)
{
    word32 state[WORDS], bits = 8 * (BLOCK + length);

    XMEMCPY(state, after_pad, sizeof state);
    work->bytes[length++] = 0x80;
    for (; length % 4 != 0; length++) {
        work->bytes[length] = 0;
    }
    for (word32 i = length / 4; i < BLOCK / 4; i++) {
        work->words[i] = 0;
    }
    work->bytes[BLOCK - 2] = (byte)(bits >> 8);
    work->bytes[BLOCK - 1] = (byte)bits;
    qr_sha256_compress(state, work->bytes);
    for (int i = 0; i < WORDS; i++) {
        c32toa(state[i], work->bytes + 4 * i);
    }
    ForceZero(state, sizeof state);
}

/* Of the start of `work`, which it wipes. */
static void authenticate(const hmac_pads *pads, block *work, word32 length, byte *out,
                         word32 out_length)
{
    finish(pads->inner, work, length);
    finish(pads->outer, work, DIGEST);
    XMEMCPY(out, work->bytes, out_length);
    ForceZero(work, sizeof *work);
}

static const hmac_pads *pads_of(hmac_pads *fresh, block *work)
{
    for (unsigned at = 0; cache != NULL && at < KEPT && at < cache->stored; at++) {
        if (are_equal(cache->pads[at].key, fresh->key)) {
            return &cache->pads[at];
        }
    }
    hash_pads(fresh, work);
    if (cache != NULL) {
        cache->pads[cache->stored++ % KEPT] = *fresh;
    }
    return fresh;
}

/* RFC 5869, section 2.2. A hybrid's secret is longer than a block, and is left to wolfSSL. */
static int extract(int hash, const byte *salt, word32 salt_length, const byte *secret,
                   word32 length, byte *out, void *heap, int device)
{
    hmac_pads pads = {0};
    block work;

    if (hash != WC_SHA256 || salt_length > DIGEST || length > LAST_BLOCK_ROOM) {
        return (wc_HKDF_Extract_ex)(hash, salt, salt_length, secret, length, out, heap, device);
    }
    word32 input[WORDS];
    int is_early = cache != NULL && salt_length == 0 && length == DIGEST;
    if (is_early) {
        XMEMCPY(input, secret, DIGEST);
    }
    if (is_early && cache->has_early_secret && are_equal(cache->early_input, input)) {
        XMEMCPY(out, cache->early_secret, DIGEST);
    } else {
        if (salt != NULL) {
            XMEMCPY(pads.key, salt, salt_length);
        }
        hash_pads(&pads, &work);
        XMEMCPY(work.bytes, secret, length);
        authenticate(&pads, &work, length, out, DIGEST);
    }
    if (is_early) {
        cache->has_early_secret = 1;
        XMEMCPY(cache->early_input, input, DIGEST);
        XMEMCPY(cache->early_secret, out, DIGEST);
    }
    ForceZero(input, sizeof input);
    ForceZero(&pads, sizeof pads);
    return 0;
}

/* Section 2.3, for the one block that TLS asks for. */
static int expand(int hash, const byte *key, word32 key_length, const byte *info,
                  word32 info_length, byte *out, word32 length, void *heap, int device)
{
    hmac_pads fresh;
    block work;

    if (hash != WC_SHA256 || key_length != DIGEST || length > DIGEST ||
        info_length >= LAST_BLOCK_ROOM) {
        return (wc_HKDF_Expand_ex)(hash, key, key_length, info, info_length, out, length, heap,
                                   device);
    }
    XMEMCPY(fresh.key, key, DIGEST);
    const hmac_pads *pads = pads_of(&fresh, &work);
    XMEMCPY(work.bytes, info, info_length);
    work.bytes[info_length] = 1;
    authenticate(pads, &work, info_length + 1, out, length);
    ForceZero(&fresh, sizeof fresh);
    return 0;
}
