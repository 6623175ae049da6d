/* SLH-DSA. Signatures are hedged, with an empty context. */
#include "families.h"

#include <wolfssl/wolfcrypt/wc_slhdsa.h>

static bool open_key(const qr_scheme *scheme, SlhDsaKey **key)
{
    *key = qr_heap_alloc(sizeof **key);
    return *key != NULL && wc_SlhDsaKey_Init(*key, scheme->parameter, NULL, INVALID_DEVID) == 0;
}

static bool close_key(SlhDsaKey *key, bool result)
{
    wc_SlhDsaKey_Free(key);
    qr_heap_free(key);
    return result;
}

static bool keygen(const qr_scheme *scheme, qr_material *m)
{
    SlhDsaKey *key;
    bool done = open_key(scheme, &key) && wc_SlhDsaKey_MakeKey(key, &qr_rng) == 0 &&
                wc_SlhDsaKey_ExportPublic(key, ROOM(m->public_key)) == 0 &&
                wc_SlhDsaKey_ExportPrivate(key, ROOM(m->secret_key)) == 0;

    return close_key(key, done);
}

static bool sign(const qr_scheme *scheme, qr_material *m)
{
    SlhDsaKey *key;
    bool done = open_key(scheme, &key) &&
                wc_SlhDsaKey_ImportPrivate(key, WHOLE(m->secret_key)) == 0 &&
                wc_SlhDsaKey_Sign(key, NULL, 0, WHOLE(m->message), ROOM(m->output), &qr_rng) == 0;

    return close_key(key, done);
}

static bool verify(const qr_scheme *scheme, qr_material *m)
{
    SlhDsaKey *key;
    bool done = open_key(scheme, &key) &&
                wc_SlhDsaKey_ImportPublic(key, WHOLE(m->public_key)) == 0 &&
                wc_SlhDsaKey_Verify(key, NULL, 0, WHOLE(m->message), WHOLE(m->output)) == 0;

    return close_key(key, done);
}

qr_operation *const qr_slh_dsa[] = {keygen, sign, verify};
