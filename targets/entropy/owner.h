/* From a session of libcoap's or of wolfSSL's to the client that started it. */
#ifndef QRIG_OWNER_H
#define QRIG_OWNER_H

#include "coap_config.h"

#include <coap3/coap.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "qrig/client.h"

static inline qr_client *qr_client_of(const coap_session_t *session)
{
    return coap_context_get_app_data(coap_session_get_context(session));
}

static inline qr_client *qr_client_behind(WOLFSSL *ssl)
{
#ifdef QR_PROFILE_FAST
    return qr_client_of(wolfSSL_GetIOReadCtx(ssl));
#else
    return qr_client_of(wolfSSL_get_app_data(ssl));
#endif
}

#endif
