/* wolfSSL's settings for the server, which offers every cipher that a profile may ask for. */
#include "dtls_settings.h"

#define WOLFSSL_NO_TLS12
#define HAVE_AESGCM
#define GCM_TABLE_4BIT
#define HAVE_CHACHA
#define HAVE_POLY1305
#define HAVE_THREAD_LS
#define WOLFSSL_BASE16
/* Workers check the dates of clients' certificates at the same time. */
#define HAVE_GMTIME_R
#define WOLFSSL_MLKEM_DYNAMIC_KEYS
#define WOLFSSL_MLDSA_DYNAMIC_KEYS

/* Tickets are sealed under a key that lives in memory, and is replaced every 12 hours. */
#define HAVE_SESSION_TICKET
#define WOLFSSL_TLS13_TICKET_CHECK_PSK_MODES
#define SESSION_TICKET_HINT_DEFAULT (6 * 60 * 60)
#define WOLFSSL_SESSION_TIMEOUT SESSION_TICKET_HINT_DEFAULT
#define WOLFSSL_TICKET_KEY_LIFETIME (3 * SESSION_TICKET_HINT_DEFAULT)
#define WOLFSSL_DTLS13_NO_HRR_ON_RESUME
/* libcoap needs the second wherever there is the first. */
#define HAVE_RPK
#define WOLFSSL_PUB_PEM_TO_DER
#define WOLFSSL_DTLS_CID
#define DTLS_CID_MAX_SIZE 8
/* It must be less than the client's shortest wait, or a request for a repeat would be ignored. */
#define DTLS13_MIN_RTX_INTERVAL 100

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
