#include "qrig/status.h"

const char *qr_status_name(qr_status status)
{
    static const char *const names[] = {
        [QR_OK] = "ok",
        [QR_BAD_ARGUMENT] = "bad-argument",
        [QR_NO_ENTROPY] = "no-entropy",
        [QR_OUT_OF_MEMORY] = "out-of-memory",
        [QR_NETWORK_ERROR] = "network-error",
        [QR_UNREACHABLE] = "unreachable",
        [QR_TIMEOUT] = "timeout",
        [QR_BAD_CA] = "bad-ca",
        [QR_UNTRUSTED_CERTIFICATE] = "untrusted-certificate",
        [QR_EXPIRED_CERTIFICATE] = "expired-certificate",
        [QR_PREMATURE_CERTIFICATE] = "premature-certificate",
        [QR_WRONG_NAME] = "wrong-name",
        [QR_REFUSED] = "refused",
        [QR_TLS_ERROR] = "tls-error",
        [QR_WRONG_VERSION] = "wrong-version",
        [QR_NO_WIFI] = "no-wifi",
        [QR_MALFORMED_REPLY] = "malformed-reply",
        [QR_NOT_ENABLED] = "not-enabled",
        [QR_OPERATION_FAILED] = "operation-failed",
        [QR_WRONG_RESULT] = "wrong-result",
        [QR_STACK_OVERFLOW] = "stack-overflow",
    };
    const qr_error_name *own = qr_application_errors;

    if ((unsigned)status < sizeof names / sizeof *names && names[status] != NULL) {
        return names[status];
    }
    while (own->name != NULL && own->status != status) {
        own++;
    }
    return own->name != NULL ? own->name : "unknown";
}
