/* Trusting one known certificate, which saves checking a CA's signature on it. */
#ifndef QRIG_PIN_H
#define QRIG_PIN_H

#include <stdint.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

/* The session's error if the server shows any other. */
#define QR_NOT_THE_PIN VERIFY_CERT_ERROR

/* For a session that verifies its peer and has no CA. The digest must outlive the handshake. */
void qr_pin_require(WOLFSSL *ssl);

#endif
