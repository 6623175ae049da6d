/* What the fast profile adds to DTLS, and the copies that it does without. */
#define HAVE_SESSION_TICKET
/* Resuming needs the cache's code. The cache itself is one empty pointer, and stays off. */
#undef NO_SESSION_CACHE
#define MICRO_SESSION_CACHE
#define SESSION_CACHE_DYNAMIC_MEM
#define NO_SESSION_CACHE_REF
#define NO_CLIENT_CACHE
#define HAVE_EXT_CACHE

#define WOLFSSL_DTLS_CID
#define DTLS_CID_MAX_SIZE 8
/* For the callback in pin.c. */
#define HAVE_PK_CALLBACKS
#define WOLFSSL_PUBLIC_ASN

#if defined(QR_TUNED) && defined(__riscv_xlen) && __riscv_xlen == 32
#include <string.h>
void *qr_copy(void *to, const void *from, size_t length);
/* A short copy of a known length is better left to the compiler. */
#undef memcpy
#define memcpy(to, from, length)                                                                   \
    (__builtin_constant_p(length) && (length) < 32 ? __builtin_memcpy(to, from, length)            \
                                                   : qr_copy(to, from, length))
#endif

#define WOLFSSL_SET_CIPHER_BYTES
#if defined(QR_ONE_CONFIGURATION) && !defined(QR_WITH_AES)
#undef HAVE_AESGCM
#define NO_AES
#else
/* GCM reads its table in 64-bit words, which only the OpenSSL layer's fields happened to align. */
#define ALIGN16 __attribute__((aligned(8)))
#endif
#ifdef QR_WITH_KNOWN
#define HAVE_RPK
#endif

/* Checks a certificate's signature first and parses it after, so that the two never share the heap.
 */
#define WOLFSSL_SMALL_CERT_VERIFY

/* retry.c times every retransmission. This only stops an echo of the server's. */
#define DTLS13_MIN_RTX_INTERVAL 100
