#ifndef QRIG_STATUS_H
#define QRIG_STATUS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define QR_MUST_CHECK __attribute__((warn_unused_result))

/* One of these, or one of the application's own errors. */
typedef int qr_status;

/* The numbers stay put. An application's own errors take those that are missing here, and all from
 * QR_FIRST_OWN_ERROR on are left to it. */
enum {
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
    QR_NO_WIFI = 20,
    QR_MALFORMED_REPLY,
    QR_NOT_ENABLED = 25,
    QR_OPERATION_FAILED,
    QR_WRONG_RESULT,
    QR_STACK_OVERFLOW,
    QR_FIRST_OWN_ERROR = 64,
};

typedef struct {
    qr_status status;
    const char *name;
} qr_error_name;

/* Each application defines this, for its own errors. It ends with a NULL name. */
extern const qr_error_name qr_application_errors[];

/* The name that samples carry, such as "wrong-name". */
const char *qr_status_name(qr_status status);

#ifdef __cplusplus
}
#endif

#endif
