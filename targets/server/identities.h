/* The server's certificates, one for each server name. */
#ifndef QRIG_IDENTITIES_H
#define QRIG_IDENTITIES_H

#include "coap_config.h"

#include <coap3/coap.h>
#include <stdbool.h>

/* Reads NAME.pem and NAME.key from the folder. Says why on standard error if it cannot. */
bool qr_identities_load(const char *folder, const char *name);
/* The identity of that name. A client that asks for no name, or an unknown one, gets the first. */
coap_dtls_key_t *qr_identities_find(const char *name);
void qr_identities_free(void);

#endif
