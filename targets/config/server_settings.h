/* wolfSSL's settings for the server, which offers every cipher that a profile may ask for. */
#define WOLFSSL_NO_TLS12
#define HAVE_AESGCM
#define GCM_TABLE_4BIT
#define HAVE_CHACHA
#define HAVE_POLY1305
#define HAVE_THREAD_LS
/* Workers check the dates of clients' certificates at the same time. */
#define HAVE_GMTIME_R
#define WOLFSSL_MLKEM_DYNAMIC_KEYS
#define WOLFSSL_MLDSA_DYNAMIC_KEYS

#define WC_NO_HASHDRBG
#define CUSTOM_RAND_GENERATE_BLOCK qr_server_random

#ifndef QR_PORTABLE
#define WOLFSSL_X86_64_BUILD
#define USE_INTEL_SPEEDUP
#define WOLFSSL_AESNI
#define WOLFSSL_SP_ASM
#define WOLFSSL_SP_X86_64
#define WOLFSSL_SP_X86_64_ASM
#endif

#ifndef __ASSEMBLER__
#include <arpa/inet.h>
#include <sys/time.h>

int qr_server_random(unsigned char *out, unsigned length);
#endif
