/* wolfSSL's settings for every board. An application that uses the hooks defines them. */
#include <strings.h>
#include <time.h>

#define SINGLE_THREADED
#define NO_WOLFSSL_SERVER
#define NO_ERROR_STRINGS
#define WOLFSSL_NO_GETPID
#define WOLFSSL_SMALL_STACK
#define WOLFSSL_MLDSA_VERIFY_ONLY
#define WOLFSSL_MLDSA_VERIFY_SMALL_MEM

/* Only OpenSSL-layer calls that we never make parse addresses. */
#define XINET_PTON(family, text, out) 0
#define WOLFSSL_IP4 4
#define WOLFSSL_IP6 6

#define XMALLOC_USER
#define USER_TICKS
#define HAVE_GMTIME_R
#define XTIME qr_wolfssl_time
time_t qr_wolfssl_time(time_t *out);
int qr_wolfssl_random(unsigned char *out, unsigned length);

#if defined(QR_PROFILE_PAPER)
#include "profile_paper.h"
#elif defined(QR_PROFILE_FAST)
#include "profile_fast.h"
#else
#error "Choose a profile"
#endif
