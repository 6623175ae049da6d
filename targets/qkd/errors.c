#include "errors.h"

const qr_error_name qr_application_errors[] = {
    {QR_NO_QKD_KEY, "no-qkd-key"},
    {QR_KEY_LIMIT, "key-limit"},
    {QR_KEY_REFUSED, "key-refused"},
    {QR_KEYS_DIFFER, "keys-differ"},
    {QR_POLICY_REFUSED, "policy-refused"},
    {QR_KME_UNREACHABLE, "kme-unreachable"},
    {QR_KME_REFUSED, "kme-refused"},
    {QR_KME_MALFORMED, "kme-malformed"},
    {0, NULL},
};
