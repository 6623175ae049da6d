/* wolfSSL's settings for the primitives: a board's, with the operations that a client lacks. */
#include "firmware_settings.h"

#define WOLFCRYPT_ONLY
#define WOLFSSL_AES_DIRECT
#define NO_SHA
#define NO_ASN_TIME
#undef HAVE_AESGCM
#undef HAVE_CHACHA
#undef HAVE_POLY1305
#undef WOLFSSL_MLDSA_VERIFY_ONLY

/* Every implementation draws on one generator, which the known-answer tests can seed. */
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

/* The tuned implementation keeps the client's settings. */
#ifdef QR_IMPLEMENTATION_WOLFSSL
#ifdef QR_PROFILE_FAST
#undef WOLFSSL_MLDSA_VERIFY_SMALL_MEM
#endif
/* A key is used once here, so keeping the matrix or expanding Falcon's tree would be wasted. */
#undef WOLFSSL_MLKEM_CACHE_A
#define WOLFSSL_FALCON_SIGN_SMALL_MEM
#define WOLFSSL_EXPERIMENTAL_SETTINGS
#define HAVE_FALCON
#define WOLFSSL_HAVE_SLHDSA
#define WOLFSSL_SLHDSA_SHA2
#endif
