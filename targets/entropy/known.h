/* A server whose public key the device has already, and which sends only that (RFC 7250). */
#ifndef QRIG_KNOWN_H
#define QRIG_KNOWN_H

#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "der.h"
#include "qrig/client.h"

/* Its SubjectPublicKeyInfo. It is empty if `known_key` is malformed. */
qr_der qr_known_key(const qr_client_config *config);
/* Asks for a raw key. chain.c then refuses any but the known one. */
QR_MUST_CHECK qr_status qr_known_require(const qr_client_config *config, WOLFSSL *ssl);
/* Lets go of the key's tables. */
void qr_known_end(void);

#endif
