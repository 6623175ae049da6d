/* wolfSSL as a DTLS 1.3 client over non-blocking sockets. */
#ifndef QRIG_LOAD_TLS_H
#define QRIG_LOAD_TLS_H

#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "options.h"

typedef struct {
    int socket;
    int error; /* the errno of a send or receive that failed */
} qr_load_link;

/* NULL after saying on standard error what is wrong. */
WOLFSSL_CTX *qr_load_tls_context(const qr_load_options *options);
/* The link must outlive the result. NULL on failure. */
WOLFSSL *qr_load_tls_new(WOLFSSL_CTX *context, const qr_load_options *options, qr_load_link *link);

#endif
