/* ECDH as a KEM, whose ciphertext is an ephemeral public key, and ECDSA with SHA-256. */
#include "families.h"

#include <wolfssl/wolfcrypt/ecc.h>
#include <wolfssl/wolfcrypt/sha256.h>

enum { SCALAR_BYTES = 32 };

static bool generate(ecc_key *key, qr_buffer *public_key)
{
    return key != NULL && wc_ecc_make_key_ex(&qr_rng, SCALAR_BYTES, key, ECC_SECP256R1) == 0 &&
           wc_ecc_export_x963(key, ROOM(*public_key)) == 0;
}

static bool load_secret(ecc_key *key, const qr_material *m)
{
    return key != NULL &&
           wc_ecc_import_private_key_ex(WHOLE(m->secret_key), NULL, 0, key, ECC_SECP256R1) == 0;
}

static bool load_public(ecc_key *key, const qr_buffer *point)
{
    return key != NULL && wc_ecc_import_x963_ex(WHOLE(*point), key, ECC_SECP256R1) == 0;
}

static bool agree(ecc_key *own, const qr_buffer *point, qr_buffer *secret)
{
    ecc_key *peer = wc_ecc_key_new(NULL);
    bool done = load_public(peer, point) && wc_ecc_set_rng(own, &qr_rng) == 0 &&
                wc_ecc_shared_secret(own, peer, ROOM(*secret)) == 0;

    wc_ecc_key_free(peer);
    return done;
}

static bool finish(const qr_scheme *scheme, ecc_key *key, bool result)
{
    (void)scheme;
    wc_ecc_key_free(key);
    return result;
}

static bool keygen(const qr_scheme *scheme, qr_material *m)
{
    ecc_key *key = wc_ecc_key_new(NULL);

    return finish(scheme, key,
                  generate(key, &m->public_key) &&
                      wc_ecc_export_private_only(key, ROOM(m->secret_key)) == 0);
}

static bool encaps(const qr_scheme *scheme, qr_material *m)
{
    ecc_key *key = wc_ecc_key_new(NULL);

    return finish(scheme, key,
                  generate(key, &m->output) && agree(key, &m->public_key, &m->message));
}

static bool decaps(const qr_scheme *scheme, qr_material *m)
{
    ecc_key *key = wc_ecc_key_new(NULL);

    return finish(scheme, key, load_secret(key, m) && agree(key, &m->output, &m->recovered));
}

static bool sign(const qr_scheme *scheme, qr_material *m)
{
    byte hash[WC_SHA256_DIGEST_SIZE];
    ecc_key *key = wc_ecc_key_new(NULL);
    word32 length = (word32)m->output.length;
    bool done = load_secret(key, m) && wc_Sha256Hash(WHOLE(m->message), hash) == 0 &&
                wc_ecc_sign_hash(hash, sizeof hash, m->output.bytes, &length, &qr_rng, key) == 0;

    m->output.length = length;
    return finish(scheme, key, done);
}

static bool verify(const qr_scheme *scheme, qr_material *m)
{
    byte hash[WC_SHA256_DIGEST_SIZE];
    ecc_key *key = wc_ecc_key_new(NULL);
    int is_valid = 0;
    bool done = load_public(key, &m->public_key) && wc_Sha256Hash(WHOLE(m->message), hash) == 0 &&
                wc_ecc_verify_hash(WHOLE(m->output), hash, sizeof hash, &is_valid, key) == 0;

    return finish(scheme, key, done && is_valid == 1);
}

qr_operation *const qr_p256[] = {keygen, encaps, decaps};
qr_operation *const qr_ecdsa[] = {keygen, sign, verify};
