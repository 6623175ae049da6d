/* ML-DSA. Signatures are hedged, with an empty context. */
#include "operations.h"

#include <wolfssl/wolfcrypt/dilithium.h>

static bool open_key(const qr_scheme *scheme, wc_MlDsaKey **key)
{
    *key = wc_MlDsaKey_New(NULL, INVALID_DEVID);
    return *key != NULL && wc_MlDsaKey_SetParams(*key, (byte)scheme->parameter) == 0;
}

static bool keygen(const qr_scheme *scheme, qr_material *m)
{
    wc_MlDsaKey *key;
    bool done = open_key(scheme, &key) && wc_MlDsaKey_MakeKey(key, &qr_rng) == 0 &&
                wc_MlDsaKey_ExportPubRaw(key, ROOM(m->public_key)) == 0 &&
                wc_MlDsaKey_ExportPrivRaw(key, ROOM(m->secret_key)) == 0;

    wc_MlDsaKey_Delete(key, NULL);
    return done;
}

static bool sign(const qr_scheme *scheme, qr_material *m)
{
    wc_MlDsaKey *key;
    bool done = open_key(scheme, &key) &&
                wc_MlDsaKey_ImportPrivRaw(key, WHOLE(m->secret_key)) == 0 &&
                wc_MlDsaKey_SignCtx(key, NULL, 0, ROOM(m->output), WHOLE(m->message), &qr_rng) == 0;

    wc_MlDsaKey_Delete(key, NULL);
    return done;
}

static bool verify(const qr_scheme *scheme, qr_material *m)
{
    wc_MlDsaKey *key;
    int is_valid = 0;
    bool done =
        open_key(scheme, &key) && wc_MlDsaKey_ImportPubRaw(key, WHOLE(m->public_key)) == 0 &&
        wc_MlDsaKey_VerifyCtx(key, WHOLE(m->output), NULL, 0, WHOLE(m->message), &is_valid) == 0;

    wc_MlDsaKey_Delete(key, NULL);
    return done && is_valid == 1;
}

qr_operation *const qr_ml_dsa[] = {keygen, sign, verify};
