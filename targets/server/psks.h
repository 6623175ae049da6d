/* The pre-shared keys that clients may use in place of a certificate. */
#ifndef QRIG_PSKS_H
#define QRIG_PSKS_H

#include <stdbool.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

/* Each line of the file is IDENTITY:HEX. With NULL there are none. Says why on standard error if it
 * cannot read them. */
bool qr_psks_load(const char *path);
/* Lets a new session use them. */
void qr_psks_accept(WOLFSSL *ssl);
void qr_psks_free(void);

#endif
