/* Compiles wolfSSL's ssl.c. Its OpenSSL layer always refers to a global generator,
 * which it declares only beside RSA, DH or ECC. Nothing that we call draws from it. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

#if defined(OPENSSL_EXTRA) && !defined(HAVE_ECC)
#include <wolfssl/internal.h>
#include <wolfssl/openssl/fips_rand.h>

static WC_RNG globalRNG;
static volatile int initGlobalRNG;
static wolfSSL_Mutex globalRNGMutex;
#ifdef HAVE_HASHDRBG
static int globalRNGMutex_valid;
static WOLFSSL_DRBG_CTX *gDrbgDefCtx;
#endif
#endif

#include <src/ssl.c>
