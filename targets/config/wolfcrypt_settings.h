/* wolfSSL's settings without TLS: a board's, with the operations that a TLS client lacks. */
#include "firmware_settings.h"

#define WOLFCRYPT_ONLY
#define WOLFSSL_AES_DIRECT
#define NO_SHA
#define NO_ASN_TIME
#undef HAVE_AESGCM
#undef HAVE_CHACHA
#undef HAVE_POLY1305
#undef WOLFSSL_MLDSA_VERIFY_ONLY

/* Random bytes come straight from the application, under every profile. */
#undef CUSTOM_RAND_GENERATE_SEED
#undef CUSTOM_RAND_GENERATE_BLOCK
#undef WC_NO_HASHDRBG
#define WC_NO_HASHDRBG
#define CUSTOM_RAND_GENERATE_BLOCK qr_wolfssl_random

#ifdef QR_PROFILE_PAPER
#define WOLFSSL_MLDSA_MAKE_KEY_SMALL_MEM
#define WOLFSSL_MLDSA_SIGN_SMALL_MEM
#define WOLFSSL_WC_SLHDSA_SMALL
#define WOLFSSL_WC_SLHDSA_SMALL_MEM
#endif
