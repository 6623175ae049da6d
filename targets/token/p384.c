/* ECDSA on P-384 with SHA-384. A signature is r and then s, as in JSON Web Signatures. */
#include <string.h>

#include "schemes/operations.h"

#include <wolfssl/wolfcrypt/ecc.h>
#include <wolfssl/wolfcrypt/hash.h>

enum { SCALAR_BYTES = 48 };

static bool keygen(const qr_scheme *scheme, qr_material *m)
{
    ecc_key *key = wc_ecc_key_new(NULL);
    bool done = key != NULL && wc_ecc_make_key_ex(&qr_rng, SCALAR_BYTES, key, ECC_SECP384R1) == 0 &&
                wc_ecc_export_x963(key, ROOM(m->public_key)) == 0 &&
                wc_ecc_export_private_only(key, ROOM(m->secret_key)) == 0;
    (void)scheme;

    wc_ecc_key_free(key);
    return done;
}

static bool sign(const qr_scheme *scheme, qr_material *m)
{
    byte hash[WC_SHA384_DIGEST_SIZE];
    ecc_key *key = wc_ecc_key_new(NULL);
    mp_int r, s;
    bool done =
        key != NULL && mp_init_multi(&r, &s, NULL, NULL, NULL, NULL) == 0 &&
        wc_ecc_import_private_key_ex(WHOLE(m->secret_key), NULL, 0, key, ECC_SECP384R1) == 0 &&
        wc_Sha384Hash(WHOLE(m->message), hash) == 0 &&
        wc_ecc_sign_hash_ex(hash, sizeof hash, &qr_rng, key, &r, &s) == 0 &&
        mp_to_unsigned_bin_len(&r, m->output.bytes, SCALAR_BYTES) == 0 &&
        mp_to_unsigned_bin_len(&s, m->output.bytes + SCALAR_BYTES, SCALAR_BYTES) == 0;
    (void)scheme;

    wc_ecc_key_free(key);
    return done;
}

/* The token never verifies. */
qr_operation *const qr_p384[] = {keygen, sign, NULL};
