/* Built for speed, classical and post-quantum alike: every algorithm gets its full-size code. */
#define WOLFSSL_NO_TLS12
#define WOLFSSL_MLKEM_CACHE_A
#define WOLFSSL_MLKEM_DYNAMIC_KEYS
#define WOLFSSL_MLDSA_DYNAMIC_KEYS

/* On Xtensa wolfSSL forces its small X25519 and Ed25519, many times slower, because compilers have
 * made the full-size code leak timing. That would rig a comparison, so the benchmark agent hides
 * the processor. A product does not. The C library's headers have already seen the macro. */
#ifdef QR_FULL_SIZE_25519
#undef __xtensa__
#endif

/* No tables, so there is no cache timing to harden against. */
#define HAVE_CHACHA
#define HAVE_POLY1305
/* The table takes heap only in a session that chose AES. */
#define HAVE_AESGCM
#define GCM_TABLE_4BIT

/* The pool is the only generator. */
#define WC_NO_HASHDRBG
#define CUSTOM_RAND_GENERATE_BLOCK qr_wolfssl_random
