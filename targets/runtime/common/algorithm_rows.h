/* `make algorithms` writes this from harness/qrig/core/algorithms.py. Do not edit it. */
/* clang-format off */
/* The rows of the tables in algorithms.c, which includes this once for each. */

#if defined(QR_KEX_ROWS)
{"p256", WOLFSSL_ECC_SECP256R1, "SECP256R1"},
#endif

#if defined(QR_KEX_ROWS)
{"x25519", WOLFSSL_ECC_X25519, "X25519"},
#endif

#if defined(QR_KEX_ROWS)
{"ml-kem-512", WOLFSSL_ML_KEM_512, "ML_KEM_512"},
#endif

#if defined(QR_KEX_ROWS)
{"ml-kem-768", WOLFSSL_ML_KEM_768, "ML_KEM_768"},
#endif

#if defined(QR_KEX_ROWS)
{"ml-kem-1024", WOLFSSL_ML_KEM_1024, "ML_KEM_1024"},
#endif

#if defined(QR_KEX_ROWS)
{"x25519-ml-kem-768", WOLFSSL_X25519MLKEM768, "X25519MLKEM768"},
#endif

#if defined(QR_KEX_ROWS)
{"secp256r1-ml-kem-768", WOLFSSL_SECP256R1MLKEM768, "SecP256r1MLKEM768"},
#endif

#if defined(QR_KEX_ROWS)
{"secp384r1-ml-kem-1024", WOLFSSL_SECP384R1MLKEM1024, "SecP384r1MLKEM1024"},
#endif

#if defined(QR_SIG_ROWS) && defined(HAVE_ECC)
{"ecdsa-p256", WC_NID_X9_62_id_ecPublicKey, 0x0403},
#endif

#if defined(QR_SIG_ROWS) && defined(HAVE_ED25519)
{"ed25519", WC_NID_ED25519, 0x0807},
#endif

#if defined(QR_SIG_ROWS) && defined(WOLFSSL_HAVE_MLDSA)
{"ml-dsa-44", CTC_ML_DSA_44, 0x0904},
#endif

#if defined(QR_SIG_ROWS) && defined(WOLFSSL_HAVE_MLDSA)
{"ml-dsa-65", CTC_ML_DSA_65, 0x0905},
#endif

#if defined(QR_SIG_ROWS) && defined(WOLFSSL_HAVE_MLDSA)
{"ml-dsa-87", CTC_ML_DSA_87, 0x0906},
#endif
