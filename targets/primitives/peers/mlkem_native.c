/* ML-KEM from mlkem-native. */
#include "implementation.h"

/* Its header declares one parameter set at a time. */
#define MLK_CONFIG_PARAMETER_SET 512
#include <mlkem/mlkem_native.h>
#undef MLK_H
#undef MLK_CONFIG_PARAMETER_SET
#define MLK_CONFIG_PARAMETER_SET 768
#include <mlkem/mlkem_native.h>
#undef MLK_H
#undef MLK_CONFIG_PARAMETER_SET
#define MLK_CONFIG_PARAMETER_SET 1024
#include <mlkem/mlkem_native.h>

#define OPERATIONS(bits)                                                                           \
    static bool keygen_##bits(const qr_scheme *scheme, qr_material *m)                             \
    {                                                                                              \
        (void)scheme;                                                                              \
        return mlkem##bits##_keypair(m->public_key.bytes, m->secret_key.bytes) == 0;               \
    }                                                                                              \
    static bool encaps_##bits(const qr_scheme *scheme, qr_material *m)                             \
    {                                                                                              \
        (void)scheme;                                                                              \
        return mlkem##bits##_enc(m->output.bytes, m->message.bytes, m->public_key.bytes) == 0;     \
    }                                                                                              \
    static bool decaps_##bits(const qr_scheme *scheme, qr_material *m)                             \
    {                                                                                              \
        (void)scheme;                                                                              \
        return mlkem##bits##_dec(m->recovered.bytes, m->output.bytes, m->secret_key.bytes) == 0;   \
    }                                                                                              \
    static qr_operation *const operations_##bits[] = {keygen_##bits, encaps_##bits, decaps_##bits}

OPERATIONS(512);
OPERATIONS(768);
OPERATIONS(1024);

#define SCHEME(bits)                                                                               \
    {"ml-kem-" #bits,                                                                              \
     MLKEM_PUBLICKEYBYTES(bits),                                                                   \
     MLKEM_SECRETKEYBYTES(bits),                                                                   \
     MLKEM_CIPHERTEXTBYTES(bits),                                                                  \
     MLKEM_BYTES,                                                                                  \
     operations_##bits,                                                                            \
     0}

const qr_scheme *qr_scheme_find(const char *name)
{
    static const qr_scheme schemes[] = {SCHEME(512), SCHEME(768), SCHEME(1024), {0}};

    return qr_scheme_in(schemes, name);
}
