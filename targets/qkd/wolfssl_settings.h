/* wolfSSL's settings for the hybrid session and its controls: TLS 1.2 and 1.3 on Linux, at both
 * ends. Every algorithm is full-size portable C. */
#include <strings.h>
#include <sys/time.h>

#define WOLFSSL_TLS13
#define NO_OLD_TLS
#define HAVE_TLS_EXTENSIONS
#define HAVE_SUPPORTED_CURVES
#define HAVE_EXTENDED_MASTER
#define HAVE_HKDF
#define HAVE_KEYING_MATERIAL
#define NO_SESSION_CACHE
#define HAVE_AESGCM
#define GCM_TABLE_4BIT
#define WOLFSSL_SHA384

/* For reading back the server's key. */
#define OPENSSL_EXTRA
#define KEEP_PEER_CERT
#define NO_ERROR_QUEUE

#undef NO_RSA
#define WC_RSA_PSS
#define WC_RSA_BLINDING
#define WOLFSSL_HAVE_SP_RSA
#define WOLFSSL_SP_4096
#define SP_INT_BITS 4096
#define HAVE_ECC384
#define WOLFSSL_SP_384
#define WOLFSSL_MLKEM_CACHE_A
#define WOLFSSL_MLKEM_DYNAMIC_KEYS
#define WOLFSSL_MLDSA_DYNAMIC_KEYS

#define SINGLE_THREADED
#define XINET_PTON(family, text, out) 0
#define WOLFSSL_IP4 4
#define WOLFSSL_IP6 6
#define XMALLOC_USER
#define WC_NO_HASHDRBG
#define CUSTOM_RAND_GENERATE_BLOCK qr_wolfssl_random
int qr_wolfssl_random(unsigned char *out, unsigned length);
