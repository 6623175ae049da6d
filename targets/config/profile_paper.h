/* The size-optimised build of the QEaaS study. It is the baseline: do not tune it. */
#define WOLFSSL_SP_SMALL
#define CURVE25519_SMALL
#define ED25519_SMALL
#define WOLFSSL_MLDSA_SMALL

#define HAVE_AESGCM
#define GCM_SMALL
#define WOLFSSL_AES_SMALL_TABLES

/* The pool seeds wolfSSL's own generator. */
#define CUSTOM_RAND_GENERATE_SEED qr_wolfssl_random
