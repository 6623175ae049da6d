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

#define NO_KEEP_PEER_CERT
/* Checks a certificate's signature first and parses it after, so that the two never share the heap.
 */
#define WOLFSSL_SMALL_CERT_VERIFY

/* retry.c times every retransmission. This only stops an echo of the server's. */
#define DTLS13_MIN_RTX_INTERVAL 100
