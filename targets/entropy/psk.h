/* A key that both ends were given beforehand, always with a fresh key exchange. */
#ifndef QRIG_PSK_H
#define QRIG_PSK_H

#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "qrig/client.h"

/* chain.c refuses a server that shows a certificate instead. */
QR_MUST_CHECK qr_status qr_psk_offer(const qr_client_config *config, WOLFSSL *ssl);

#endif
