/* wolfSSL's settings for the entropy client. The hooks are in glue/wolfssl_platform.c. */
#include "dtls_settings.h"
#include "firmware_settings.h"

#ifdef QR_PROFILE_FAST
#include "sessions_fast.h"
#endif

#ifndef HAVE_ECC
/* wolfSSL does not start without its global generator, which glue/wolfssl_ssl.c declares. With one
 * thread, that generator's mutex needs no setting up. */
#define HAVE_GLOBAL_RNG
#define WOLFSSL_MUTEX_INITIALIZER(name) 0
#endif
