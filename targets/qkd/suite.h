/* What a session is to use, wolfSSL's contexts for that, and reading back what it did use. */
#ifndef QRIG_SUITE_H
#define QRIG_SUITE_H

#include <stdbool.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "combine.h"

enum { QR_NAME_MAX = 32 };

typedef struct {
    char tls[QR_NAME_MAX]; /* "1.2" or "1.3" */
    char kex[QR_NAME_MAX], sig[QR_NAME_MAX];
} qr_suite;

/* With no certificate or CA yet. NULL if the build lacks the suite. */
WOLFSSL_CTX *qr_suite_context(const qr_suite *suite, bool is_server);
/* For the data session, which has neither certificates nor a key exchange to fall back on. */
WOLFSSL_CTX *qr_psk_context(bool is_server);
/* `psk` must outlive the handshake. */
bool qr_psk_attach(WOLFSSL *session, const qr_psk *psk);
bool qr_suite_prepare_client(const qr_suite *suite, WOLFSSL *session, const char *server_name);
void qr_suite_read_back(WOLFSSL *session, qr_suite *used);

#endif
