/* The server's certificates, one for each server name, each parsed once. */
#ifndef QRIG_IDENTITIES_H
#define QRIG_IDENTITIES_H

#include <stdbool.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

/* Reads NAME.pem and NAME.key from the folder, and the CAs of clients from a file unless that is
 * NULL, or from NAME.clients.pem if a + comes before the name. Says why on standard error, and
 * returns NULL, if it cannot. */
WOLFSSL_CTX *qr_identities_load(const char *folder, const char *name, const char *client_ca);
/* Gives a session the identity of that name. For an unknown name it gets the first whose
 * signature the client accepts. It also decides whether the client needs a certificate. */
bool qr_identities_use(WOLFSSL *ssl, const char *name);
/* NULL past the last. */
WOLFSSL_CTX *qr_identities_context(size_t index);
void qr_identities_free(void);

#endif
