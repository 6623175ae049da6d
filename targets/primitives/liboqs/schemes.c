/* Whatever this build of liboqs enables, under liboqs's own names. For Linux only. */
#include <oqs/oqs.h>

#include "random.h"
#include "implementation.h"

static OQS_KEM *kem;
static OQS_SIG *sig;

/* Measured operations draw from the system, as they do in liboqs's own speed tools. */
static void draw(uint8_t *out, size_t length)
{
    void OQS_randombytes_system(uint8_t *out, size_t length);

    (qr_random_is_seeded() ? qr_random : OQS_randombytes_system)(out, length);
}

#define OPERATION(name, call)                                                                      \
    static bool name(const qr_scheme *scheme, qr_material *m)                                      \
    {                                                                                              \
        (void)scheme;                                                                              \
        return (call) == OQS_SUCCESS;                                                              \
    }

OPERATION(kem_keygen, OQS_KEM_keypair(kem, m->public_key.bytes, m->secret_key.bytes))
OPERATION(encaps, OQS_KEM_encaps(kem, m->output.bytes, m->message.bytes, m->public_key.bytes))
OPERATION(decaps, OQS_KEM_decaps(kem, m->recovered.bytes, m->output.bytes, m->secret_key.bytes))
OPERATION(sig_keygen, OQS_SIG_keypair(sig, m->public_key.bytes, m->secret_key.bytes))
OPERATION(sign, OQS_SIG_sign(sig, m->output.bytes, &m->output.length, m->message.bytes,
                             m->message.length, m->secret_key.bytes))
OPERATION(verify, OQS_SIG_verify(sig, m->message.bytes, m->message.length, m->output.bytes,
                                 m->output.length, m->public_key.bytes))

const qr_scheme *qr_scheme_find(const char *name)
{
    static qr_operation *const of_kem[] = {kem_keygen, encaps, decaps};
    static qr_operation *const of_sig[] = {sig_keygen, sign, verify};
    static qr_scheme scheme;

    OQS_init();
    OQS_randombytes_custom_algorithm(draw);
    OQS_KEM_free(kem);
    OQS_SIG_free(sig);
    kem = OQS_KEM_new(name);
    sig = OQS_SIG_new(name);
    if (kem != NULL) {
        scheme = (qr_scheme){kem->method_name,
                             kem->length_public_key,
                             kem->length_secret_key,
                             kem->length_ciphertext,
                             kem->length_shared_secret,
                             of_kem,
                             0};
    } else if (sig != NULL) {
        scheme = (qr_scheme){sig->method_name,
                             sig->length_public_key,
                             sig->length_secret_key,
                             sig->length_signature,
                             0,
                             of_sig,
                             0};
    }
    return kem != NULL || sig != NULL ? &scheme : NULL;
}
