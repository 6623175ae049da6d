/* wolfSSL's public-key algorithms: all of them, or those of one configuration. CMake defines
 * QR_ONE_CONFIGURATION with a QR_KEX_* and a QR_SIG_*. */
#ifdef QR_ONE_CONFIGURATION
#define QR_EVERYTHING 0
#else
#define QR_EVERYTHING 1
#endif

/* Under DTLS, P-256 is the only Weierstrass curve: algorithms.c relies on that. */
#if QR_EVERYTHING || defined(QR_KEX_P256) || defined(QR_SIG_ECDSA_P256)
#define HAVE_ECC
#define ECC_USER_CURVES
#define ECC_TIMING_RESISTANT
#define WOLFSSL_HAVE_SP_ECC
#define WOLFSSL_SP_MATH
#else
/* wolfSSL does not start without its global generator, which glue/ssl_without_ecc.c declares.
 * With one thread, that generator's mutex needs no setting up. */
#define HAVE_GLOBAL_RNG
#define WOLFSSL_MUTEX_INITIALIZER(name) 0
#endif

#if QR_EVERYTHING || defined(QR_KEX_X25519) || defined(QR_KEX_X25519_ML_KEM_768)
#define HAVE_CURVE25519
#endif

#if QR_EVERYTHING || defined(QR_SIG_ED25519)
#define HAVE_ED25519
#define WOLFSSL_SHA512
#endif

#if QR_EVERYTHING || defined(QR_KEX_X25519_ML_KEM_768)
#define WOLFSSL_PQC_HYBRIDS
#endif

#if QR_EVERYTHING || defined(QR_KEX_ML_KEM_512) || defined(QR_KEX_ML_KEM_768) ||                   \
    defined(QR_KEX_ML_KEM_1024) || defined(QR_KEX_X25519_ML_KEM_768)
#define WOLFSSL_HAVE_MLKEM
#endif
#if !QR_EVERYTHING && !defined(QR_KEX_ML_KEM_512)
#define WOLFSSL_NO_ML_KEM_512
#endif
#if !QR_EVERYTHING && !defined(QR_KEX_ML_KEM_768) && !defined(QR_KEX_X25519_ML_KEM_768)
#define WOLFSSL_NO_ML_KEM_768
#endif
#if !QR_EVERYTHING && !defined(QR_KEX_ML_KEM_1024)
#define WOLFSSL_NO_ML_KEM_1024
#endif

#if QR_EVERYTHING || defined(QR_SIG_ML_DSA_44) || defined(QR_SIG_ML_DSA_65) ||                     \
    defined(QR_SIG_ML_DSA_87)
#define WOLFSSL_HAVE_MLDSA
#endif
#if !QR_EVERYTHING && !defined(QR_SIG_ML_DSA_44)
#define WOLFSSL_NO_ML_DSA_44
#endif
#if !QR_EVERYTHING && !defined(QR_SIG_ML_DSA_65)
#define WOLFSSL_NO_ML_DSA_65
#endif
#if !QR_EVERYTHING && !defined(QR_SIG_ML_DSA_87)
#define WOLFSSL_NO_ML_DSA_87
#endif

#if defined(WOLFSSL_HAVE_MLKEM) || defined(WOLFSSL_HAVE_MLDSA)
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif
