/* wolfSSL's settings for the token: three signatures in little memory, and what guards the key. */
#include "wolfcrypt_settings.h"

#undef WOLFSSL_HAVE_MLKEM
#undef WOLFSSL_PQC_HYBRIDS
#undef HAVE_CURVE25519
#undef HAVE_ED25519

#define WOLFSSL_NO_ML_DSA_44
#define WOLFSSL_NO_ML_DSA_65
#define WOLFSSL_MLDSA_MAKE_KEY_SMALL_MEM
#define WOLFSSL_MLDSA_SIGN_SMALL_MEM
#define WOLFSSL_EXPERIMENTAL_SETTINGS
#define HAVE_FALCON
#define WOLFSSL_FALCON_SIGN_SMALL_MEM
#define HAVE_ECC384
#define WOLFSSL_SHA384
#define WOLFSSL_SP_384
#define NO_ECC256
#define WOLFSSL_SP_NO_256

#define HAVE_AESGCM
#undef GCM_TABLE_4BIT
#define HAVE_HKDF
#undef NO_PWDBASED
#define HAVE_PBKDF2

/* Working memory holds much of the private key, and wolfSSL does not wipe all of it. */
#define QR_WIPE_ON_FREE
