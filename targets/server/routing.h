/* Which DTLS session a datagram belongs to. An address alone proves nothing, so only a cookie opens
 * or replaces a session, and only an authentic record moves one. */
#ifndef QRIG_ROUTING_H
#define QRIG_ROUTING_H

#include <stdbool.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

/* Draws the secret that all workers make cookies with. */
bool qr_routing_start(void);
/* For each new session, once it has its key and before it reads its hello. */
bool qr_routing_prepare(WOLFSSL *ssl);

#endif
