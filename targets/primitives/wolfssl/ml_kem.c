#include "families.h"

#include <wolfssl/wolfcrypt/wc_mlkem.h>

static bool keygen(const qr_scheme *scheme, qr_material *m)
{
    MlKemKey *key = wc_MlKemKey_New(scheme->parameter, NULL, INVALID_DEVID);
    bool done = key != NULL && wc_MlKemKey_MakeKey(key, &qr_rng) == 0 &&
                wc_MlKemKey_EncodePublicKey(key, WHOLE(m->public_key)) == 0 &&
                wc_MlKemKey_EncodePrivateKey(key, WHOLE(m->secret_key)) == 0;

    wc_MlKemKey_Delete(key, NULL);
    return done;
}

static bool encaps(const qr_scheme *scheme, qr_material *m)
{
    MlKemKey *key = wc_MlKemKey_New(scheme->parameter, NULL, INVALID_DEVID);
    bool done = key != NULL && wc_MlKemKey_DecodePublicKey(key, WHOLE(m->public_key)) == 0 &&
                wc_MlKemKey_Encapsulate(key, m->output.bytes, m->message.bytes, &qr_rng) == 0;

    wc_MlKemKey_Delete(key, NULL);
    return done;
}

static bool decaps(const qr_scheme *scheme, qr_material *m)
{
    MlKemKey *key = wc_MlKemKey_New(scheme->parameter, NULL, INVALID_DEVID);
    bool done = key != NULL && wc_MlKemKey_DecodePrivateKey(key, WHOLE(m->secret_key)) == 0 &&
                wc_MlKemKey_Decapsulate(key, m->recovered.bytes, WHOLE(m->output)) == 0;

    wc_MlKemKey_Delete(key, NULL);
    return done;
}

qr_operation *const qr_ml_kem[] = {keygen, encaps, decaps};
