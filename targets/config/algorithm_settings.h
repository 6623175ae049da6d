/* `make algorithms` writes this from harness/qrig/core/algorithms.py. Do not edit it. */
/* clang-format off */
/* wolfSSL's public-key algorithms: all the usual ones, or those of one
 * configuration, for which CMake defines QR_ONE_CONFIGURATION with a QR_KEX_* and
 * a QR_SIG_*. Each QR_WITH_* adds a further one, and QR_WITH_ALL every one. */

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_P256) || defined(QR_SIG_ECDSA_P256) || defined(QR_WITH_ECDSA_P256)
#define HAVE_ECC
#define ECC_USER_CURVES
#define ECC_TIMING_RESISTANT
#define WOLFSSL_HAVE_SP_ECC
#define WOLFSSL_SP_MATH
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_X25519)
#define HAVE_CURVE25519
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_ML_KEM_512) || defined(QR_KEX_ML_KEM_768) || defined(QR_KEX_ML_KEM_1024)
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

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_SECP256R1_ML_KEM_768)
#define WOLFSSL_PQC_HYBRIDS
#define HAVE_ECC
#define ECC_USER_CURVES
#define ECC_TIMING_RESISTANT
#define WOLFSSL_HAVE_SP_ECC
#define WOLFSSL_SP_MATH
#define WOLFSSL_HAVE_MLKEM
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if defined(QR_WITH_ALL) || defined(QR_KEX_SECP384R1_ML_KEM_1024) || defined(QR_WITH_SECP384R1_ML_KEM_1024)
#define WOLFSSL_PQC_HYBRIDS
#define HAVE_ECC
#define ECC_USER_CURVES
#define ECC_TIMING_RESISTANT
#define WOLFSSL_HAVE_SP_ECC
#define WOLFSSL_SP_MATH
#define HAVE_ECC384
#define WOLFSSL_SP_384
#define WOLFSSL_HAVE_MLKEM
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_SIG_ED25519) || defined(QR_WITH_ED25519)
#define HAVE_ED25519
#define WOLFSSL_SHA512
#endif

#if !defined(QR_ONE_CONFIGURATION) || defined(QR_SIG_ML_DSA_44) || defined(QR_WITH_ML_DSA_44) || defined(QR_SIG_ML_DSA_65) || defined(QR_WITH_ML_DSA_65) || defined(QR_SIG_ML_DSA_87) || defined(QR_WITH_ML_DSA_87)
#define WOLFSSL_HAVE_MLDSA
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if defined(QR_WITH_ALL) || defined(QR_WITH_ECDSA_P384)
#define HAVE_ECC
#define ECC_USER_CURVES
#define ECC_TIMING_RESISTANT
#define WOLFSSL_HAVE_SP_ECC
#define WOLFSSL_SP_MATH
#define HAVE_ECC384
#define WOLFSSL_SP_384
#define WOLFSSL_SHA384
#define WOLFSSL_SHA512
#endif

#if defined(QR_WITH_ALL) || defined(QR_WITH_FALCON)
#define HAVE_FALCON
#define WOLFSSL_EXPERIMENTAL_SETTINGS
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if defined(QR_WITH_ALL) || defined(QR_WITH_SLH_DSA)
#define WOLFSSL_HAVE_SLHDSA
#define WOLFSSL_SLHDSA_SHA2
#define WOLFSSL_SHA512
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#if !(!defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_ML_KEM_512))
#define WOLFSSL_NO_ML_KEM_512
#endif

#if !(!defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_ML_KEM_768) || defined(QR_KEX_X25519_ML_KEM_768) || defined(QR_KEX_SECP256R1_ML_KEM_768))
#define WOLFSSL_NO_ML_KEM_768
#endif

#if !(!defined(QR_ONE_CONFIGURATION) || defined(QR_KEX_ML_KEM_1024) || defined(QR_WITH_ALL) || defined(QR_KEX_SECP384R1_ML_KEM_1024) || defined(QR_WITH_SECP384R1_ML_KEM_1024))
#define WOLFSSL_NO_ML_KEM_1024
#endif

#if !(!defined(QR_ONE_CONFIGURATION) || defined(QR_SIG_ML_DSA_44) || defined(QR_WITH_ML_DSA_44))
#define WOLFSSL_NO_ML_DSA_44
#endif

#if !(!defined(QR_ONE_CONFIGURATION) || defined(QR_SIG_ML_DSA_65) || defined(QR_WITH_ML_DSA_65))
#define WOLFSSL_NO_ML_DSA_65
#endif

#if !(!defined(QR_ONE_CONFIGURATION) || defined(QR_SIG_ML_DSA_87) || defined(QR_WITH_ML_DSA_87))
#define WOLFSSL_NO_ML_DSA_87
#endif
