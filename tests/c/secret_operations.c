/* Operations for tests/runtime/test_constant_time.py, which calls each by name in a fresh machine.
 * What runs inside TRACED is compared between secrets. An operation returns 0 if it worked, and
 * leaves its result in `out`. */
#include <stdlib.h>
#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/chacha20_poly1305.h>
#include <wolfssl/wolfcrypt/curve25519.h>
#include <wolfssl/wolfcrypt/ecc.h>
#include <wolfssl/wolfcrypt/kdf.h>
#include <wolfssl/wolfcrypt/sha256.h>
#include <wolfssl/wolfcrypt/sha3.h>
#include <wolfssl/wolfcrypt/sp.h>
#include <wolfssl/wolfcrypt/wc_mlkem.h>

#define QR_TUNED
#include "crypto/hkdf.h"
#include "hash.h"
#include "pool.h"

enum { MOST_BYTES = 4096, KEY_BYTES = 32, SEED_BYTES = 64, TAG_BYTES = 16, POINT_BYTES = 65 };

/* The test writes the two inputs. The result has a fixed size, and starts as zeros. */
_Alignas(8) byte secret[MOST_BYTES], public[MOST_BYTES], out[MOST_BYTES];
word32 secret_length, public_length;

static WC_RNG rng;

__attribute__((noipa)) void trace_begin(void)
{
}

__attribute__((noipa)) int trace_end(int status)
{
    return status;
}

#define TRACED(call) (trace_begin(), trace_end(call))
/* The linker must keep an operation, though nothing here calls it. */
#define OPERATION(name) __attribute__((used, retain)) int op_##name(void)

OPERATION(sha256)
{
    wc_Sha256 hash;

    /* The first piece leaves a block part full, and the second has whole blocks too. */
    return wc_InitSha256(&hash) || TRACED(wc_Sha256Update(&hash, secret, 5) ||
                                          wc_Sha256Update(&hash, secret + 5, secret_length - 5) ||
                                          wc_Sha256Final(&hash, out));
}

OPERATION(shake256)
{
    wc_Shake hash;

    return wc_InitShake256(&hash, NULL, INVALID_DEVID) ||
           TRACED(wc_Shake256_Update(&hash, secret, secret_length) ||
                  wc_Shake256_Final(&hash, out, secret_length));
}

/* As TLS does it: a secret, and then several keys from that, so that the cache is used. */
OPERATION(hkdf)
{
    static const byte prefix[] = "dtls13", label[] = "key";
    int error = 0;

    qr_hkdf_remember();
    trace_begin();
    for (int i = 0; i < 2; i++) {
        error |= wc_Tls13_HKDF_Extract(out, NULL, 0, secret, secret_length, WC_SHA256);
        error |= wc_Tls13_HKDF_Expand_Label(out + (i + 1) * KEY_BYTES, KEY_BYTES, out, KEY_BYTES,
                                            prefix, sizeof prefix - 1, label, sizeof label - 1,
                                            public, public_length, WC_SHA256);
    }
    qr_hkdf_forget();
    return trace_end(error);
}

/* The secret is a key and then a message. */
OPERATION(blake2s)
{
    const byte *message = secret + KEY_BYTES;
    qr_hash_key key;

    trace_begin();
    qr_hash(NULL, 0, secret, secret_length, out);
    qr_hash(secret, 0, message, secret_length - KEY_BYTES, out + QR_HASH_BYTES);
    qr_hash_prepare(&key, secret);
    qr_hash_prepared(&key, 0, message, secret_length - KEY_BYTES, out + 2 * QR_HASH_BYTES);
    return trace_end(0);
}

/* The secret is the pool's key and then what is injected. */
OPERATION(pool)
{
    qr_pool pool = {0};

    memcpy(pool.key, secret, KEY_BYTES);
    trace_begin();
    qr_pool_inject(&pool, secret + KEY_BYTES, secret_length - KEY_BYTES, QR_POOL_BITS);
    qr_pool_extract(&pool, out, 100);
    return trace_end(0);
}

/* The secret is a key and then a message. The public bytes are the nonce and the header. */
OPERATION(chacha20_poly1305)
{
    word32 length = secret_length - KEY_BYTES;
    byte *sealed = out + TAG_BYTES;

    return TRACED(wc_ChaCha20Poly1305_Encrypt(secret, public, public, public_length,
                                              secret + KEY_BYTES, length, sealed, out) ||
                  wc_ChaCha20Poly1305_Decrypt(secret, public, public, public_length, sealed, length,
                                              out, sealed + length));
}

/* These are static in the library, so the test puts the address of one here. */
void (*transform)(sword16 *poly);

OPERATION(ml_kem_transform)
{
    memcpy(out, secret, secret_length);
    trace_begin();
    transform((sword16 *)out);
    return trace_end(0);
}

/* The first public byte is the rank. */
static MlKemKey *new_ml_kem_key(void)
{
    static const int types[] = {[2] = WC_ML_KEM_512, WC_ML_KEM_768, WC_ML_KEM_1024};

    return wc_MlKemKey_New(types[public[0]], NULL, INVALID_DEVID);
}

OPERATION(ml_kem_key_generation)
{
    MlKemKey *key = new_ml_kem_key();
    word32 length;

    return TRACED(wc_MlKemKey_MakeKeyWithRandom(key, secret, SEED_BYTES)) ||
           wc_MlKemKey_PrivateKeySize(key, &length) ||
           wc_MlKemKey_EncodePrivateKey(key, out, length);
}

/* The key's seed follows the rank. A key that is made here has its matrix, and one that is decoded
 * has not, so they take different code. */
OPERATION(ml_kem_encapsulation)
{
    MlKemKey *made = new_ml_kem_key(), *decoded = new_ml_kem_key();
    word32 length;

    return wc_MlKemKey_MakeKeyWithRandom(made, public + 1, SEED_BYTES) ||
           wc_MlKemKey_PublicKeySize(made, &length) ||
           wc_MlKemKey_EncodePublicKey(made, out, length) ||
           wc_MlKemKey_DecodePublicKey(decoded, out, length) ||
           TRACED(wc_MlKemKey_EncapsulateWithRandom(decoded, out + KEY_BYTES, out, secret,
                                                    KEY_BYTES) ||
                  wc_MlKemKey_EncapsulateWithRandom(made, out + KEY_BYTES, out, secret, KEY_BYTES));
}

/* The secret is a key's seed, a message, and a mask that may damage the ciphertext. Fails unless
 * exactly the damaged ciphertexts are rejected. */
OPERATION(ml_kem_decapsulation)
{
    static byte sealed[MOST_BYTES], sent[KEY_BYTES];
    const byte *message = secret + SEED_BYTES, *mask = message + KEY_BYTES;
    MlKemKey *key = new_ml_kem_key();
    word32 length;
    byte damage = 0;

    if (wc_MlKemKey_MakeKeyWithRandom(key, secret, SEED_BYTES) ||
        wc_MlKemKey_CipherTextSize(key, &length) ||
        wc_MlKemKey_EncapsulateWithRandom(key, sealed, sent, message, KEY_BYTES)) {
        return 1;
    }
    for (word32 i = 0; i < length; i++) {
        sealed[i] ^= mask[i];
        damage |= mask[i];
    }
    return TRACED(wc_MlKemKey_Decapsulate(key, out, sealed, length)) ||
           (memcmp(out, sent, KEY_BYTES) != 0) != (damage != 0);
}

/* The port's generator is rand(), so this decides every byte that wolfSSL draws. */
static int seed_rng(const byte *bytes)
{
    unsigned seed;

    memcpy(&seed, bytes, sizeof seed);
    srand(seed);
    return wc_InitRng(&rng);
}

OPERATION(p256_key_generation)
{
    ecc_key *key = wc_ecc_key_new(NULL);
    word32 length = POINT_BYTES;

    return seed_rng(secret) || TRACED(wc_ecc_make_key_ex(&rng, KEY_BYTES, key, ECC_SECP256R1)) ||
           wc_ecc_export_x963(key, out, &length);
}

/* The secret is a scalar. wolfSSL drops its leading zero words, which shows in the trace. They are
 * put back unless a byte follows the peer's point, so that small scalars can test the arithmetic.
 */
static int load_p256_key(ecc_key *key)
{
    mp_int *scalar = key->k;

    if (wc_InitRng(&rng) || wc_ecc_set_rng(key, &rng) ||
        wc_ecc_import_private_key_ex(secret, KEY_BYTES, NULL, 0, key, ECC_SECP256R1)) {
        return 1;
    }
    while (public_length <= POINT_BYTES && scalar->used < KEY_BYTES / sizeof *scalar->dp) {
        scalar->dp[scalar->used++] = 0;
    }
    return 0;
}

OPERATION(p256_public_key)
{
    ecc_key *key = wc_ecc_key_new(NULL);
    ecc_point *point = wc_ecc_new_point();

    return load_p256_key(key) || TRACED(sp_ecc_mulmod_base_256(key->k, point, 1, NULL)) ||
           mp_to_unsigned_bin_len(point->y, out, KEY_BYTES);
}

OPERATION(p256_shared_secret)
{
    ecc_key *key = wc_ecc_key_new(NULL), *peer = wc_ecc_key_new(NULL);
    word32 length = KEY_BYTES;

    return load_p256_key(key) || wc_ecc_import_x963(public, POINT_BYTES, peer) ||
           TRACED(wc_ecc_shared_secret(key, peer, out, &length));
}

/* The secret is a scalar and then the seed of the nonce. The signature's encoding is public. */
OPERATION(p256_signing)
{
    static mp_int r, s;
    ecc_key *key = wc_ecc_key_new(NULL);

    return seed_rng(secret + KEY_BYTES) || load_p256_key(key) || mp_init(&r) || mp_init(&s) ||
           TRACED(sp_ecc_sign_256(public, public_length, &rng, key->k, &r, &s, NULL, NULL)) ||
           mp_to_unsigned_bin_len(&r, out, KEY_BYTES);
}

/* The secret is a scalar and then the seed of its blinding. */
OPERATION(x25519)
{
    return seed_rng(secret + KEY_BYTES) ||
           TRACED(wc_curve25519_generic_blind(KEY_BYTES, out, KEY_BYTES, secret, KEY_BYTES, public,
                                              &rng));
}

/* The controls. Each leaks one bit, and runs as many instructions whichever it is. */
OPERATION(leaky_branch)
{
    trace_begin();
    __asm__ volatile("beqz %0, 1f\n nop\n j 2f\n 1: nop\n j 2f\n 2:" : : "r"(secret[0] & 1));
    out[0] = secret[0];
    return trace_end(0);
}

OPERATION(leaky_load)
{
    static const volatile byte table[] = {3, 5};

    trace_begin();
    out[0] = table[secret[0] & 1];
    return trace_end(0);
}

OPERATION(leaky_store)
{
    trace_begin();
    out[secret[0] & 1] = 1;
    return trace_end(0);
}

int main(void)
{
    return 0;
}
