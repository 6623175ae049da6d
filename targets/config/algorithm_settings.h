/* `make algorithms` writes this from harness/qrig/core/algorithms.py. Do not edit it. */
/* clang-format off */
/* wolfSSL's public-key algorithms: all of them, or those of one configuration, for
 * which CMake defines QR_ONE_CONFIGURATION with a QR_KEX_* and a QR_SIG_*. */

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_P256)
#define HAVE_ECC
#define ECC_USER_CURVES
#define ECC_TIMING_RESISTANT
#define WOLFSSL_HAVE_SP_ECC
#define WOLFSSL_SP_MATH
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_X25519)
#define HAVE_CURVE25519
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_ML_KEM_512)
#define WOLFSSL_HAVE_MLKEM
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_ML_KEM_768)
#define WOLFSSL_HAVE_MLKEM
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_ML_KEM_1024)
#define WOLFSSL_HAVE_MLKEM
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_X25519_ML_KEM_768)
#define WOLFSSL_PQC_HYBRIDS
#define HAVE_CURVE25519
#define WOLFSSL_HAVE_MLKEM
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_SIG_ECDSA_P256)
#define HAVE_ECC
#define ECC_USER_CURVES
#define ECC_TIMING_RESISTANT
#define WOLFSSL_HAVE_SP_ECC
#define WOLFSSL_SP_MATH
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_SIG_ED25519)
#define HAVE_ED25519
#define WOLFSSL_SHA512
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_SIG_ML_DSA_44)
#define WOLFSSL_HAVE_MLDSA
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_SIG_ML_DSA_65)
#define WOLFSSL_HAVE_MLDSA
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_SIG_ML_DSA_87)
#define WOLFSSL_HAVE_MLDSA
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if defined(QR_ONE_CONFIGURATION) && !defined(QR_KEX_ML_KEM_512)
#define WOLFSSL_NO_ML_KEM_512
#endif

#if defined(QR_ONE_CONFIGURATION) && !defined(QR_KEX_ML_KEM_768) && !defined(QR_KEX_X25519_ML_KEM_768)
#define WOLFSSL_NO_ML_KEM_768
#endif

#if defined(QR_ONE_CONFIGURATION) && !defined(QR_KEX_ML_KEM_1024)
#define WOLFSSL_NO_ML_KEM_1024
#endif

#if defined(QR_ONE_CONFIGURATION) && !defined(QR_SIG_ML_DSA_44)
#define WOLFSSL_NO_ML_DSA_44
#endif

#if defined(QR_ONE_CONFIGURATION) && !defined(QR_SIG_ML_DSA_65)
#define WOLFSSL_NO_ML_DSA_65
#endif

#if defined(QR_ONE_CONFIGURATION) && !defined(QR_SIG_ML_DSA_87)
#define WOLFSSL_NO_ML_DSA_87
#endif
