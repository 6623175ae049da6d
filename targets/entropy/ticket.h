/* Resuming a verified session, always with a fresh key exchange and never with early data. */
#ifndef QRIG_TICKET_H
#define QRIG_TICKET_H

#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "qrig/client.h"

/* Asks for a ticket, and offers the one that is held if it is still good. Returns whether it did.
 */
bool qr_ticket_offer(const qr_client_config *config, WOLFSSL *ssl);
/* Takes a verified session's ticket, if the server has sent one. */
void qr_ticket_keep(const qr_client_config *config, WOLFSSL *ssl);

#endif
