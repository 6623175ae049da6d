/* Falcon, with emulated floating point and signatures of varying length. */
#include "operations.h"

#include <wolfssl/wolfcrypt/falcon.h>

static bool open_key(const qr_scheme *scheme, falcon_key **key)
{
    *key = qr_heap_alloc(sizeof **key);
    return *key != NULL && wc_falcon_init(*key) == 0 &&
           wc_falcon_set_level(*key, (byte)scheme->parameter) == 0;
}

static bool close_key(falcon_key *key, bool result)
{
    wc_falcon_free(key);
    qr_heap_free(key);
    return result;
}

static bool keygen(const qr_scheme *scheme, qr_material *m)
{
    falcon_key *key;
    bool done = open_key(scheme, &key) && wc_falcon_make_key(key, &qr_rng) == 0 &&
                wc_falcon_export_public(key, ROOM(m->public_key)) == 0 &&
                wc_falcon_export_private_only(key, ROOM(m->secret_key)) == 0;

    return close_key(key, done);
}

static bool sign(const qr_scheme *scheme, qr_material *m)
{
    falcon_key *key;
    word32 length = (word32)m->output.length;
    bool done = open_key(scheme, &key) &&
                wc_falcon_import_private_only(WHOLE(m->secret_key), key) == 0 &&
                wc_falcon_sign_msg(WHOLE(m->message), m->output.bytes, &length, key, &qr_rng) == 0;

    m->output.length = length;
    return close_key(key, done);
}

static bool verify(const qr_scheme *scheme, qr_material *m)
{
    falcon_key *key;
    int is_valid = 0;
    bool done = open_key(scheme, &key) && wc_falcon_import_public(WHOLE(m->public_key), key) == 0 &&
                wc_falcon_verify_msg(WHOLE(m->output), WHOLE(m->message), &is_valid, key) == 0;

    return close_key(key, done && is_valid == 1);
}

qr_operation *const qr_falcon[] = {keygen, sign, verify};
