/* Takes the place of tls.c and algorithms.c in an image for plain CoAP only. */
#include "algorithms.h"
#include "tls.h"

/* With no key exchange known, the client refuses before it reaches the functions below. */
int qr_kex_group(const char *name)
{
    (void)name;
    return 0;
}

coap_session_t *qr_tls_start(qr_client *client, const coap_address_t *server)
{
    (void)client;
    (void)server;
    return NULL;
}

qr_status qr_tls_read_back(qr_client *client)
{
    (void)client;
    return QR_TLS_ERROR;
}

qr_status qr_tls_failure(qr_client *client, const coap_session_t *session)
{
    (void)client;
    (void)session;
    return QR_TLS_ERROR;
}

void qr_tls_repeat(qr_client *client)
{
    (void)client;
}

void qr_tls_end(qr_client *client)
{
    (void)client;
}

void qr_ticket_forget(qr_ticket *ticket)
{
    (void)ticket;
}
