/* ML-DSA from mldsa-native. Signatures are hedged, with an empty context, as wolfSSL's are. */
#include "implementation.h"

/* Its header declares one parameter set at a time. */
#define MLD_CONFIG_PARAMETER_SET 44
#include <mldsa/mldsa_native.h>
#undef MLD_H
#undef MLD_CONFIG_PARAMETER_SET
#define MLD_CONFIG_PARAMETER_SET 65
#include <mldsa/mldsa_native.h>
#undef MLD_H
#undef MLD_CONFIG_PARAMETER_SET
#define MLD_CONFIG_PARAMETER_SET 87
#include <mldsa/mldsa_native.h>

/* Its verifier takes no length, so a signature of another length is refused here. */
#define OPERATIONS(set)                                                                            \
    static bool keygen_##set(const qr_scheme *scheme, qr_material *m)                              \
    {                                                                                              \
        (void)scheme;                                                                              \
        return mldsa##set##_keypair(m->public_key.bytes, m->secret_key.bytes) == 0;                \
    }                                                                                              \
    static bool sign_##set(const qr_scheme *scheme, qr_material *m)                                \
    {                                                                                              \
        m->output.length = scheme->output_bytes;                                                   \
        return mldsa##set##_signature(m->output.bytes, m->message.bytes, m->message.length, NULL,  \
                                      0, m->secret_key.bytes) == 0;                                \
    }                                                                                              \
    static bool verify_##set(const qr_scheme *scheme, qr_material *m)                              \
    {                                                                                              \
        return m->output.length == scheme->output_bytes &&                                         \
               mldsa##set##_verify(m->output.bytes, m->message.bytes, m->message.length, NULL, 0,  \
                                   m->public_key.bytes) == 0;                                      \
    }                                                                                              \
    static qr_operation *const operations_##set[] = {keygen_##set, sign_##set, verify_##set}

OPERATIONS(44);
OPERATIONS(65);
OPERATIONS(87);

#define SCHEME(set)                                                                                \
    {"ml-dsa-" #set,                                                                               \
     MLDSA_PUBLICKEYBYTES(set),                                                                    \
     MLDSA_SECRETKEYBYTES(set),                                                                    \
     MLDSA_BYTES(set),                                                                             \
     0,                                                                                            \
     operations_##set,                                                                             \
     0}

const qr_scheme *qr_scheme_find(const char *name)
{
    static const qr_scheme schemes[] = {SCHEME(44), SCHEME(65), SCHEME(87), {0}};

    return qr_scheme_in(schemes, name);
}
