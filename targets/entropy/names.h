/* The three kinds of name that a server's certificate can be checked for. */
#ifndef QRIG_NAMES_H
#define QRIG_NAMES_H

#include <stdbool.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "der.h"

typedef enum { QR_HOST_NAME, QR_ADDRESS, QR_COMMON_NAME } qr_name_kind;

qr_name_kind qr_name_kind_of(const char *name);
/* Has wolfSSL check a host name or an address. A common name is for qr_name_is_common_name. */
bool qr_name_require(WOLFSSL *ssl, const char *name);
bool qr_name_is_common_name(const char *name, qr_der subject);

#endif
