/* Answers the file `requests` in the file `replies`. A request is a verb and four arguments, a
 * reply is a status byte and a result, and each of these fields follows its length in two bytes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/aes.h>
#include <wolfssl/wolfcrypt/chacha20_poly1305.h>
#include <wolfssl/wolfcrypt/curve25519.h>
#include <wolfssl/wolfcrypt/ecc.h>
#include <wolfssl/wolfcrypt/sha256.h>
#include <wolfssl/wolfcrypt/sha3.h>
#include <wolfssl/wolfcrypt/wc_mldsa.h>
#include <wolfssl/wolfcrypt/wc_mlkem.h>

#include "crypto/p256_field.h"
#include "crypto/x25519_field.h"
#include "hash.h"

enum { MOST_BYTES = 8192, SECRET_BYTES = 32, TAG_BYTES = 16, LIMBS_BYTES = LIMBS * sizeof(word32) };

typedef struct {
    union {
        byte bytes[MOST_BYTES];
        word32 limbs[LIMBS];
    };
    word32 length;
} field;

static field verb, a, b, c, d, out;
static WC_RNG rng;

static int is(const char *name)
{
    return verb.length == strlen(name) && memcmp(verb.bytes, name, verb.length) == 0;
}

/* In pieces of b[0] bytes. */
static int sha256(void)
{
    wc_Sha256 hash;
    int failed = wc_InitSha256(&hash);

    for (word32 done = 0; done < a.length; done += b.bytes[0]) {
        word32 left = a.length - done;
        failed |= wc_Sha256Update(&hash, a.bytes + done, left < b.bytes[0] ? left : b.bytes[0]);
    }
    out.length = WC_SHA256_DIGEST_SIZE;
    return failed || wc_Sha256Final(&hash, out.bytes);
}

/* As many bytes out as in. */
static int shake256(void)
{
    wc_Shake hash;

    out.length = a.length;
    return wc_InitShake256(&hash, NULL, INVALID_DEVID) ||
           wc_Shake256_Update(&hash, a.bytes, a.length) ||
           wc_Shake256_Final(&hash, out.bytes, out.length);
}

/* With a key, both ways. */
static int pool_hash(void)
{
    qr_hash_key key;

    qr_hash(a.length ? a.bytes : NULL, b.bytes[0], b.bytes + 1, b.length - 1, out.bytes);
    out.length = QR_HASH_BYTES;
    if (a.length) {
        qr_hash_prepare(&key, a.bytes);
        qr_hash_prepared(&key, b.bytes[0], b.bytes + 1, b.length - 1, out.bytes + QR_HASH_BYTES);
        out.length += QR_HASH_BYTES;
    }
    return 0;
}

static int aes_gcm(void)
{
    static Aes aes;

    out.length = c.length + TAG_BYTES;
    return wc_AesInit(&aes, NULL, INVALID_DEVID) || wc_AesGcmSetKey(&aes, a.bytes, a.length) ||
           wc_AesGcmEncrypt(&aes, out.bytes, c.bytes, c.length, b.bytes, b.length,
                            out.bytes + c.length, TAG_BYTES, d.bytes, d.length);
}

#ifdef HAVE_CHACHA
static int chacha20_poly1305(void)
{
    out.length = c.length + TAG_BYTES;
    return wc_ChaCha20Poly1305_Encrypt(a.bytes, b.bytes, d.bytes, d.length, c.bytes, c.length,
                                       out.bytes, out.bytes + c.length);
}
#endif

/* From a rank and a seed: the public key, then the secret in c, or else a secret and its
 * ciphertext made from d. */
static int ml_kem(void)
{
    static const int types[] = {[2] = WC_ML_KEM_512, WC_ML_KEM_768, WC_ML_KEM_1024};
    MlKemKey *key = wc_MlKemKey_New(types[a.bytes[0]], NULL, INVALID_DEVID);
    word32 sealed = 0;
    int failed = wc_MlKemKey_MakeKeyWithRandom(key, b.bytes, (int)b.length) ||
                 wc_MlKemKey_PublicKeySize(key, &out.length) ||
                 wc_MlKemKey_EncodePublicKey(key, out.bytes, out.length);
    byte *secret = out.bytes + out.length;

    if (c.length) {
        failed |= wc_MlKemKey_Decapsulate(key, secret, c.bytes, c.length);
    } else {
        failed |= wc_MlKemKey_CipherTextSize(key, &sealed) ||
                  wc_MlKemKey_EncapsulateWithRandom(key, secret + SECRET_BYTES, secret, d.bytes,
                                                    (int)d.length);
    }
    out.length += SECRET_BYTES + sealed;
    wc_MlKemKey_Delete(key, NULL);
    return failed;
}

static int ml_dsa(void)
{
    wc_MlDsaKey *key = wc_MlDsaKey_New(NULL, INVALID_DEVID);
    int is_valid = 0;
    int failed =
        wc_MlDsaKey_SetParams(key, a.bytes[0]) ||
        wc_MlDsaKey_ImportPubRaw(key, b.bytes, b.length) ||
        wc_MlDsaKey_VerifyCtx(key, d.bytes, d.length, NULL, 0, c.bytes, c.length, &is_valid);

    wc_MlDsaKey_Delete(key, NULL);
    return failed || !is_valid;
}

/* The public key of a, then its secret with b. */
static int ecdh(void)
{
    ecc_key *own = wc_ecc_key_new(NULL), *peer = wc_ecc_key_new(NULL);
    word32 public_length = MOST_BYTES, secret_length = SECRET_BYTES;
    int failed = wc_ecc_import_private_key_ex(a.bytes, a.length, NULL, 0, own, ECC_SECP256R1) ||
                 wc_ecc_set_rng(own, &rng) || wc_ecc_make_pub(own, NULL) ||
                 wc_ecc_export_x963(own, out.bytes, &public_length) ||
                 wc_ecc_import_x963(b.bytes, b.length, peer) ||
                 wc_ecc_shared_secret(own, peer, out.bytes + public_length, &secret_length);

    out.length = public_length + secret_length;
    wc_ecc_key_free(own);
    wc_ecc_key_free(peer);
    return failed;
}

static int ecdsa(void)
{
    ecc_key *key = wc_ecc_key_new(NULL);
    int is_valid = 0;
    int failed = wc_ecc_import_x963(a.bytes, a.length, key) ||
                 wc_ecc_verify_hash(c.bytes, c.length, b.bytes, b.length, &is_valid, key);

    wc_ecc_key_free(key);
    return failed || !is_valid;
}

static int x25519(void)
{
    out.length = X25519_BYTES;
    return wc_curve25519_generic(X25519_BYTES, out.bytes, X25519_BYTES, a.bytes, X25519_BYTES,
                                 b.bytes);
}

static word32 *next_limbs(void)
{
    out.length += LIMBS_BYTES;
    return (word32 *)(out.bytes + out.length - LIMBS_BYTES);
}

static int p256_field(void)
{
    p256_multiply(next_limbs(), a.limbs, b.limbs);
    p256_square(next_limbs(), a.limbs);
    p256_add(next_limbs(), a.limbs, b.limbs);
    p256_subtract(next_limbs(), a.limbs, b.limbs);
    p256_to_montgomery(next_limbs(), c.limbs);
    return 0;
}

static int x25519_field(void)
{
    element sum, difference;

    x25519_sum_and_difference(sum, difference, a.limbs, b.limbs);
    x25519_multiply(next_limbs(), sum, difference);
    x25519_square(next_limbs(), sum);
    x25519_square(next_limbs(), difference);
    x25519_add_multiple(next_limbs(), b.limbs, difference, 121666);
    x25519_encode(c.bytes, a.limbs);
    x25519_decode(next_limbs(), c.bytes);
    return 0;
}

static int answer(void)
{
#define VERB(name)                                                                                 \
    {                                                                                              \
        #name, name                                                                                \
    }
    static const struct {
        const char *name;
        int (*run)(void);
    } verbs[] = {
        VERB(sha256),
        VERB(shake256),
        VERB(pool_hash),
        VERB(aes_gcm),
        VERB(ml_kem),
        VERB(ml_dsa),
        VERB(ecdh),
        VERB(ecdsa),
        VERB(x25519),
        VERB(p256_field),
        VERB(x25519_field),
#ifdef HAVE_CHACHA
        VERB(chacha20_poly1305),
#endif
    };

    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++) {
        if (is(verbs[i].name)) {
            return verbs[i].run();
        }
    }
    abort();
}

static int read_field(field *into, FILE *file)
{
    byte length[2];

    if (fread(length, 1, sizeof length, file) != sizeof length) {
        return 0;
    }
    into->length = length[0] | (word32)length[1] << 8;
    return into->length <= MOST_BYTES && fread(into->bytes, 1, into->length, file) == into->length;
}

int main(void)
{
    FILE *requests = fopen("requests", "rb"), *replies = fopen("replies", "wb");

    if (requests == NULL || replies == NULL || wc_InitRng(&rng) != 0) {
        exit(1);
    }
    while (read_field(&verb, requests) && read_field(&a, requests) && read_field(&b, requests) &&
           read_field(&c, requests) && read_field(&d, requests)) {
        out.length = 0;
        byte failed = answer() != 0;
        word32 length = failed ? 0 : out.length;
        fwrite((byte[]){failed, (byte)length, (byte)(length >> 8)}, 1, 3, replies);
        fwrite(out.bytes, 1, length, replies);
    }
    wc_FreeRng(&rng);
    exit(fclose(requests) || fclose(replies));
}
