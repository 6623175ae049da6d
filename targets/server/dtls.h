/* The certificates, groups and tickets of a DTLS handshake. */
#ifndef QRIG_DTLS_H
#define QRIG_DTLS_H

#include "coap_config.h"

#include <coap3/coap.h>
#include <stdbool.h>

#include "options.h"

/* Reads the certificates. Says why on standard error if it cannot. Unload either way. */
bool qr_dtls_load(const qr_options *options);
void qr_dtls_unload(void);
/* The context's app data must be its worker. */
bool qr_dtls_enable(coap_context_t *context);

#endif
