/* One CoAP request and its reply, which over plain UDP may be only so large. */
#ifndef QRIG_EXCHANGE_H
#define QRIG_EXCHANGE_H

#include "coap_config.h"

#include <coap3/coap.h>

#include "service.h"

typedef struct {
    qr_service *service;
    coap_session_t *session;
    const coap_pdu_t *request;
    coap_pdu_t *reply;
} qr_exchange;

/* The part of a body that one reply carries (RFC 7959). */
typedef struct {
    size_t offset, length;
    bool is_whole, has_more;
    unsigned size_exponent;
} qr_block;

enum { QR_LARGEST_BLOCK = 1024 };

bool qr_exchange_is_plain(const qr_exchange *exchange);
/* What is left for options and payload. */
size_t qr_exchange_room(const qr_exchange *exchange);
/* Refuses the request itself, and returns false, if it asks for a block that is not there. */
bool qr_exchange_choose_block(const qr_exchange *exchange, size_t body_length, size_t option_bytes,
                              qr_block *block);
/* Charges the client. Refuses the request itself, and returns false, if it is over its limit. */
bool qr_exchange_admit(const qr_exchange *exchange, unsigned requests, size_t bytes);

/* A status such as 205 stands for the code 2.05. `label` names the source, and may be NULL. */
void qr_exchange_send(const qr_exchange *exchange, unsigned status, unsigned content_format,
                      const qr_block *block, const char *label, const void *payload);
/* In one datagram, or not at all: two blocks of it would come from two draws. */
void qr_exchange_send_whole(const qr_exchange *exchange, unsigned status, const char *text,
                            size_t length);
bool qr_exchange_fits_whole(const qr_exchange *exchange, size_t length);
/* The reason is left out where there is no room for it. */
void qr_exchange_refuse(const qr_exchange *exchange, unsigned status, const char *reason,
                        unsigned retry_after);

#endif
