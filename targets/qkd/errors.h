/* This application's own values of qr_status. */
#ifndef QRIG_QKD_ERRORS_H
#define QRIG_QKD_ERRORS_H

#include "qrig/status.h"

enum {
    QR_NO_QKD_KEY = QR_FIRST_OWN_ERROR,
    QR_KEY_LIMIT,
    QR_KEY_REFUSED,
    QR_KEYS_DIFFER,
    QR_POLICY_REFUSED,
    QR_KME_UNREACHABLE,
    QR_KME_REFUSED,
    QR_KME_MALFORMED,
};

#endif
