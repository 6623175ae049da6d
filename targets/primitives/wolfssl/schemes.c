#include "families.h"

#include <wolfssl/wolfcrypt/dilithium.h>
#include <wolfssl/wolfcrypt/falcon.h>
#include <wolfssl/wolfcrypt/wc_mlkem.h>
#include <wolfssl/wolfcrypt/wc_slhdsa.h>

WC_RNG qr_rng;

#define ML_KEM(bits)                                                                               \
    {"ml-kem-" #bits,                                                                              \
     WC_ML_KEM_##bits##_PUBLIC_KEY_SIZE,                                                           \
     WC_ML_KEM_##bits##_PRIVATE_KEY_SIZE,                                                          \
     WC_ML_KEM_##bits##_CIPHER_TEXT_SIZE,                                                          \
     WC_ML_KEM_SS_SZ,                                                                              \
     qr_ml_kem,                                                                                    \
     WC_ML_KEM_##bits}
#define ML_DSA(set)                                                                                \
    {"ml-dsa-" #set,                                                                               \
     WC_MLDSA_##set##_PUB_KEY_SIZE,                                                                \
     WC_MLDSA_##set##_KEY_SIZE,                                                                    \
     WC_MLDSA_##set##_SIG_SIZE,                                                                    \
     0,                                                                                            \
     qr_ml_dsa,                                                                                    \
     WC_ML_DSA_##set}
#define FALCON(name, level)                                                                        \
    {name, level##_PUB_KEY_SIZE, level##_KEY_SIZE, level##_SIG_SIZE, 0, qr_falcon, level}
/* FIPS 205, table 2. The sizes are the same for both hash functions. */
#define SLH_DSA(name, set, n, signature)                                                           \
    {"slh-dsa-sha2-" name, 2 * n, 4 * n, signature, 0, qr_slh_dsa, SLHDSA_SHA2_##set},             \
    {                                                                                              \
        "slh-dsa-shake-" name, 2 * n, 4 * n, signature, 0, qr_slh_dsa, SLHDSA_SHAKE##set           \
    }

static const qr_scheme schemes[] = {
    ML_KEM(512),
    ML_KEM(768),
    ML_KEM(1024),
    ML_DSA(44),
    ML_DSA(65),
    ML_DSA(87),
    /* Points are uncompressed, and ECDSA's signatures are DER, as in TLS. */
    {"p256", 65, 32, 65, 32, qr_p256, 0},
    {"ecdsa-p256", 65, 32, 72, 0, qr_ecdsa, 0},
    {"x25519", 32, 32, 32, 32, qr_x25519, 0},
    {"ed25519", 32, 32, 64, 0, qr_ed25519, 0},
#ifdef QR_IMPLEMENTATION_WOLFSSL
    FALCON("falcon-512", FALCON_LEVEL1),
    FALCON("falcon-1024", FALCON_LEVEL5),
    SLH_DSA("128s", 128S, 16, 7856),
    SLH_DSA("128f", 128F, 16, 17088),
    SLH_DSA("192s", 192S, 24, 16224),
    SLH_DSA("192f", 192F, 24, 35664),
    SLH_DSA("256s", 256S, 32, 29792),
    SLH_DSA("256f", 256F, 32, 49856),
#endif
    {0},
};

const qr_scheme *qr_scheme_find(const char *name)
{
    static bool is_ready;

    is_ready = is_ready || wc_InitRng(&qr_rng) == 0;
    return is_ready ? qr_scheme_in(schemes, name) : NULL;
}
