/* wolfSSL's settings for the entropy client and the server, which speak DTLS through libcoap. */

/* DTLS 1.3. An ML-KEM-1024 key share does not fit in one datagram. */
#define WOLFSSL_TLS13
#define WOLFSSL_DTLS
#define WOLFSSL_DTLS13
#define WOLFSSL_DTLS_MTU
#define WOLFSSL_DTLS_CH_FRAG
#define WOLFSSL_SEND_HRR_COOKIE
#define HAVE_TLS_EXTENSIONS
#define HAVE_SUPPORTED_CURVES
#define HAVE_SNI
#define HAVE_HKDF
#define WOLFSSL_IP_ALT_NAME
#define NO_OLD_TLS
#define NO_SESSION_CACHE

#ifndef QR_PROFILE_FAST
/* libcoap's back end is written against the OpenSSL layer. The fast client has its own. */
#define OPENSSL_EXTRA
#define HAVE_EX_DATA
/* That layer queues every error on the heap, and libcoap never empties the queue. */
#define NO_ERROR_QUEUE
#endif

#ifdef WOLFSSL_SHA384
/* That hash is for certificates. It would also bring in a cipher suite that nothing measures. */
#define NO_AES_256
#endif
