/* X25519 as a KEM, whose ciphertext is an ephemeral public key, and Ed25519. */
#include "families.h"

#include <wolfssl/wolfcrypt/curve25519.h>
#include <wolfssl/wolfcrypt/ed25519.h>

#define ORDER EC25519_LITTLE_ENDIAN

static curve25519_key *new_x_key(void)
{
    return wc_curve25519_new(NULL, INVALID_DEVID, NULL);
}

static bool generate(curve25519_key *key, qr_buffer *public_key)
{
    return key != NULL && wc_curve25519_make_key(&qr_rng, CURVE25519_KEYSIZE, key) == 0 &&
           wc_curve25519_export_public_ex(key, ROOM(*public_key), ORDER) == 0;
}

static bool agree(curve25519_key *own, const qr_buffer *point, qr_buffer *secret)
{
    curve25519_key *peer = new_x_key();
    bool done = peer != NULL && wc_curve25519_import_public_ex(WHOLE(*point), peer, ORDER) == 0 &&
#ifdef WOLFSSL_CURVE25519_BLINDING
                wc_curve25519_set_rng(own, &qr_rng) == 0 &&
#endif
                wc_curve25519_shared_secret_ex(own, peer, ROOM(*secret), ORDER) == 0;

    wc_curve25519_delete(peer, NULL);
    return done;
}

static bool finish_x(const qr_scheme *scheme, curve25519_key *key, bool result)
{
    (void)scheme;
    wc_curve25519_delete(key, NULL);
    return result;
}

static bool x_keygen(const qr_scheme *scheme, qr_material *m)
{
    curve25519_key *key = new_x_key();

    return finish_x(scheme, key,
                    generate(key, &m->public_key) &&
                        wc_curve25519_export_private_raw_ex(key, ROOM(m->secret_key), ORDER) == 0);
}

static bool encaps(const qr_scheme *scheme, qr_material *m)
{
    curve25519_key *key = new_x_key();

    return finish_x(scheme, key,
                    generate(key, &m->output) && agree(key, &m->public_key, &m->message));
}

static bool decaps(const qr_scheme *scheme, qr_material *m)
{
    curve25519_key *key = new_x_key();

    return finish_x(scheme, key,
                    key != NULL &&
                        wc_curve25519_import_private_ex(WHOLE(m->secret_key), key, ORDER) == 0 &&
                        agree(key, &m->output, &m->recovered));
}

qr_operation *const qr_x25519[] = {x_keygen, encaps, decaps};

static bool finish_ed(const qr_scheme *scheme, ed25519_key *key, bool result)
{
    (void)scheme;
    wc_ed25519_delete(key, NULL);
    return result;
}

static bool ed_keygen(const qr_scheme *scheme, qr_material *m)
{
    ed25519_key *key = wc_ed25519_new(NULL, INVALID_DEVID, NULL);

    return finish_ed(scheme, key,
                     key != NULL && wc_ed25519_make_key(&qr_rng, ED25519_KEY_SIZE, key) == 0 &&
                         wc_ed25519_export_public(key, ROOM(m->public_key)) == 0 &&
                         wc_ed25519_export_private_only(key, ROOM(m->secret_key)) == 0);
}

/* The public key is given too, as trusted: deriving it again would double the cost. */
static bool sign(const qr_scheme *scheme, qr_material *m)
{
    ed25519_key *key = wc_ed25519_new(NULL, INVALID_DEVID, NULL);

    return finish_ed(scheme, key,
                     key != NULL &&
                         wc_ed25519_import_private_key_ex(WHOLE(m->secret_key),
                                                          WHOLE(m->public_key), key, 1) == 0 &&
                         wc_ed25519_sign_msg(WHOLE(m->message), ROOM(m->output), key) == 0);
}

/* Verification decodes the point, so the import need not check it as well. */
static bool verify(const qr_scheme *scheme, qr_material *m)
{
    ed25519_key *key = wc_ed25519_new(NULL, INVALID_DEVID, NULL);
    int is_valid = 0;
    bool done = key != NULL && wc_ed25519_import_public_ex(WHOLE(m->public_key), key, 1) == 0 &&
                wc_ed25519_verify_msg(WHOLE(m->output), WHOLE(m->message), &is_valid, key) == 0;

    return finish_ed(scheme, key, done && is_valid == 1);
}

qr_operation *const qr_ed25519[] = {ed_keygen, sign, verify};
