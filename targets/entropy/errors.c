#include "qrig/client.h"

const qr_error_name qr_application_errors[] = {
    {QR_WRONG_GROUP, "wrong-group"},
    {QR_WRONG_SIGNATURE, "wrong-signature"},
    {QR_ERROR_REPLY, "error-reply"},
    {QR_WRONG_LENGTH, "wrong-length"},
    {QR_BAD_ENTROPY, "bad-entropy"},
    {QR_WRONG_CIPHER, "wrong-cipher"},
    {QR_WRONG_CERTIFICATE, "wrong-certificate"},
    {QR_NOT_RESUMED, "not-resumed"},
    {QR_BAD_CLIENT_KEY, "bad-client-key"},
    {QR_PSK_NOT_ACCEPTED, "psk-not-accepted"},
    {0, NULL},
};
