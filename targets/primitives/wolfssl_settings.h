/* wolfSSL's settings for the primitives. */
#include "wolfcrypt_settings.h"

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
