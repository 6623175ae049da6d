/* Sends the calls to one of wolfSSL's functions to ours, in a file that includes wolfSSL's source:
 *
 *     #define f(...) QR_DIVERT(f, __VA_ARGS__)
 *
 * Calls then reach qr_f, and wolfSSL's definition is named original_f. The two are told apart by
 * the first word in the brackets, which in a definition is one of those below. */
#ifndef QRIG_CRYPTO_DIVERT_H
#define QRIG_CRYPTO_DIVERT_H

#define QR_STARTS_WITH_const ~, original_,
#define QR_STARTS_WITH_DtlsMsg ~, original_,
#define QR_STARTS_WITH_MlKemKey ~, original_,
#define QR_STARTS_WITH_sp_digit ~, original_,
#define QR_STARTS_WITH_sp_point_256 ~, original_,
#define QR_STARTS_WITH_sword16 ~, original_,
#define QR_STARTS_WITH_wc_MlDsaKey ~, original_,
#define QR_STARTS_WITH_wc_Sha256 ~, original_,
#define QR_STARTS_WITH_word64 ~, original_,

#define QR_JOIN(name, unused, prefix, ...) prefix##name
#define QR_CHOOSE(...) QR_JOIN(__VA_ARGS__)
#define QR_NAME(name, first, ...) QR_CHOOSE(name, QR_STARTS_WITH_##first, qr_, ~)
#define QR_DIVERT(name, ...) QR_NAME(name, __VA_ARGS__, ~)(__VA_ARGS__)

#endif
