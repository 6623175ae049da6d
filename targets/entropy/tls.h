/* The client's dealings with wolfSSL. */
#ifndef QRIG_TLS_H
#define QRIG_TLS_H

#include "owner.h"

/* Starts a handshake. A failure to set it up is left in client->internal.outcome. */
coap_session_t *qr_tls_start(qr_client *client, const coap_address_t *server);
/* Applies the config to a new session. If that fails, the cause is in client->internal.outcome. */
bool qr_tls_set_up(qr_client *client, WOLFSSL *ssl);
/* Records what was negotiated, and refuses a session that is not the one asked for. */
qr_status qr_tls_read_back(qr_client *client);
/* Sends the last flight again, or says what has arrived. In the fast profile only. */
void qr_tls_repeat(qr_client *client);
/* Call before the session is released. */
void qr_tls_end(qr_client *client);
/* Names the cause of a session's failure. Only valid inside libcoap's event for it. */
qr_status qr_tls_failure(qr_client *client, const coap_session_t *session);

#endif
