/* A fetch's CoAP messages, in our format and in the original server's. */
#ifndef QRIG_FETCH_H
#define QRIG_FETCH_H

#include "coap_config.h"

#include <coap3/coap.h>

#include "qrig/client.h"

enum { QR_ORIGINAL_REPLY_BYTES = 8 };

/* Adds the options that ask for `length` bytes, to a request that has its token. */
bool qr_fetch_add_options(coap_pdu_t *request, const qr_client_config *config, size_t length,
                          bool is_plain);
/* Copies the bytes to where the client is waiting for them, and notes their source. */
qr_status qr_fetch_take_reply(qr_client *client, const coap_pdu_t *reply);

#endif
