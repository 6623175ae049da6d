/* wolfSSL's settings for the entropy client. The hooks are in glue/wolfssl_platform.c. */
#include "dtls_settings.h"
#include "firmware_settings.h"

#ifdef QR_PROFILE_FAST
#include "sessions_fast.h"
#endif

#define WOLFSSL_FALCON_VERIFY_ONLY
#define WOLFSSL_SLHDSA_VERIFY_ONLY

#ifdef QR_WITH_MUTUAL
#undef WOLFSSL_MLDSA_VERIFY_ONLY
#define WOLFSSL_MLDSA_MAKE_KEY_SMALL_MEM
#define WOLFSSL_MLDSA_SIGN_SMALL_MEM
/* Working memory holds much of the private key, and wolfSSL does not wipe all of it. */
#define QR_WIPE_ON_FREE
#endif

#if defined(OPENSSL_EXTRA) && !defined(HAVE_ECC)
/* wolfSSL does not start without its global generator, which glue/wolfssl_ssl.c declares. With one
 * thread, that generator's mutex needs no setting up. */
#define HAVE_GLOBAL_RNG
#define WOLFSSL_MUTEX_INITIALIZER(name) 0
#endif
