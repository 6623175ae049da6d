#ifndef QRIG_STATUS_H
#define QRIG_STATUS_H

#define QR_MUST_CHECK __attribute__((warn_unused_result))

/* New causes go at the end, so that the numbers stay put. */
typedef enum {
    QR_OK,
    QR_BAD_ARGUMENT,
    QR_NO_ENTROPY,
    QR_OUT_OF_MEMORY,
    QR_NETWORK_ERROR,
    QR_UNREACHABLE,
    QR_TIMEOUT,
    QR_BAD_CA,
    QR_UNTRUSTED_CERTIFICATE,
    QR_EXPIRED_CERTIFICATE,
    QR_PREMATURE_CERTIFICATE,
    QR_WRONG_NAME,
    QR_REFUSED,
    QR_TLS_ERROR,
    QR_WRONG_VERSION,
    QR_WRONG_GROUP,
    QR_WRONG_SIGNATURE,
    QR_ERROR_REPLY,
    QR_WRONG_LENGTH,
    QR_BAD_ENTROPY,
    QR_NO_WIFI,
    QR_MALFORMED_REPLY,
    QR_WRONG_CIPHER,
    QR_WRONG_CERTIFICATE,
    QR_NOT_RESUMED,
    QR_NOT_ENABLED,
    QR_OPERATION_FAILED,
    QR_WRONG_RESULT,
    QR_STACK_OVERFLOW,
    QR_NO_QKD_KEY,
    QR_KEY_LIMIT,
    QR_KEY_REFUSED,
    QR_KEYS_DIFFER,
    QR_POLICY_REFUSED,
    QR_KME_UNREACHABLE,
    QR_KME_REFUSED,
    QR_KME_MALFORMED,
    QR_BAD_STORAGE,
    QR_NEWER_STORAGE,
} qr_status;

/* The name that samples carry, such as "wrong-name". */
const char *qr_status_name(qr_status status);

#endif
