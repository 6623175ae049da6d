#include "exchange.h"

#include <string.h>

#include "wire.h"

enum { HEADER_BYTES = 4, LARGEST_EXPONENT = 6 };
/* Content-Format, Max-Age and the payload's marker. ETag and Block2. */
enum { USUAL_OPTION_BYTES = 4, BLOCK_OPTION_BYTES = 6 };

static size_t size_of(const coap_pdu_t *message)
{
    size_t size = HEADER_BYTES + coap_pdu_get_token(message).length, payload = 0;
    const uint8_t *data;
    coap_opt_iterator_t iterator;

    coap_option_iterator_init(message, &iterator, COAP_OPT_ALL);
    for (const coap_opt_t *option; (option = coap_option_next(&iterator)) != NULL;) {
        size += coap_opt_size(option);
    }
    return size + (coap_get_data(message, &payload, &data) ? 1 + payload : 0);
}

bool qr_exchange_is_plain(const qr_exchange *exchange)
{
    return coap_session_get_proto(exchange->session) == COAP_PROTO_UDP;
}

size_t qr_exchange_room(const qr_exchange *exchange)
{
    size_t most = coap_session_max_pdu_size(exchange->session);
    /* A plain request's address may be a victim's. The proxy's empty acknowledgement counts too. */
    size_t earned = QR_AMPLIFICATION * size_of(exchange->request) -
                    (coap_pdu_get_type(exchange->reply) == COAP_MESSAGE_CON ? HEADER_BYTES : 0);

    if (qr_exchange_is_plain(exchange) && earned < most) {
        most = earned;
    }
    size_t used = size_of(exchange->reply);
    return most > used ? most - used : 0;
}

static void add_number(const qr_exchange *exchange, coap_option_num_t option, unsigned value)
{
    uint8_t encoded[4];

    coap_add_option(exchange->reply, option, coap_encode_var_safe(encoded, sizeof encoded, value),
                    encoded);
}

static void set_status(const qr_exchange *exchange, unsigned status)
{
    coap_pdu_set_code(exchange->reply, (coap_pdu_code_t)COAP_RESPONSE_CODE(status));
    exchange->service->replies[qr_exchange_is_plain(exchange) ? QR_COAP : QR_COAPS][status]++;
    /* A confirmable reply would be sent to the victim five times. */
    if (qr_exchange_is_plain(exchange) && coap_pdu_get_type(exchange->reply) == COAP_MESSAGE_CON) {
        coap_pdu_set_type(exchange->reply, COAP_MESSAGE_NON);
    }
}

void qr_exchange_refuse(const qr_exchange *exchange, unsigned status, const char *reason,
                        unsigned retry_after)
{
    if (retry_after > 0) {
        add_number(exchange, COAP_OPTION_MAXAGE, retry_after);
    }
    if (strlen(reason) < qr_exchange_room(exchange)) {
        coap_add_data(exchange->reply, strlen(reason), (const uint8_t *)reason);
    }
    set_status(exchange, status);
}

bool qr_exchange_admit(const qr_exchange *exchange, unsigned requests, size_t bytes)
{
    const struct sockaddr *client = &coap_session_get_addr_remote(exchange->session)->addr.sa;
    unsigned wait = qr_limiter_charge(exchange->service->limiter, client,
                                      qr_exchange_is_plain(exchange), requests, bytes);

    if (wait > 0) {
        qr_exchange_refuse(exchange, 429, "over the rate limit", wait);
    }
    return wait == 0;
}

bool qr_exchange_choose_block(const qr_exchange *exchange, size_t body_length, size_t option_bytes,
                              qr_block *block)
{
    size_t room = qr_exchange_room(exchange), overhead = USUAL_OPTION_BYTES + option_bytes;
    coap_opt_iterator_t iterator;
    const coap_opt_t *asked = coap_check_option(exchange->request, COAP_OPTION_BLOCK2, &iterator);
    unsigned value = asked == NULL
                         ? LARGEST_EXPONENT
                         : coap_decode_var_bytes(coap_opt_value(asked), coap_opt_length(asked));
    unsigned exponent = value & 7;

    *block = (qr_block){.offset = (size_t)(value >> 4) << (exponent + 4)};
    if (exponent > LARGEST_EXPONENT || block->offset >= body_length) {
        qr_exchange_refuse(exchange, 400, "no such block", 0);
        return false;
    }
    size_t left = body_length - block->offset;
    if (asked == NULL && left <= QR_LARGEST_BLOCK && left + overhead <= room) {
        block->is_whole = true;
        block->length = left;
        return true;
    }
    for (;; exponent--) {
        size_t size = (size_t)16 << exponent;

        block->length = left < size ? left : size;
        if (block->length + overhead + BLOCK_OPTION_BYTES <= room) {
            block->size_exponent = exponent;
            block->has_more = left > size;
            return true;
        }
        if (exponent == 0) {
            qr_exchange_refuse(exchange, 400, "pad the request", 0);
            return false;
        }
    }
}

void qr_exchange_send(const qr_exchange *exchange, unsigned status, unsigned content_format,
                      const qr_block *block, const char *label, const void *payload)
{
    if (!block->is_whole && label != NULL) {
        /* If the source changes between blocks, so does the tag, and the client starts again. */
        uint8_t tag = (uint8_t)strlen(label);
        coap_add_option(exchange->reply, COAP_OPTION_ETAG, sizeof tag, &tag);
    }
    add_number(exchange, COAP_OPTION_CONTENT_FORMAT, content_format);
    /* Forbids a proxy to give the same bytes to someone else. */
    add_number(exchange, COAP_OPTION_MAXAGE, 0);
    if (!block->is_whole) {
        unsigned number = (unsigned)(block->offset >> (block->size_exponent + 4));
        add_number(exchange, COAP_OPTION_BLOCK2,
                   number << 4 | (unsigned)block->has_more << 3 | block->size_exponent);
    }
    bool built = (label == NULL || coap_add_option(exchange->reply, QR_SOURCE_OPTION, strlen(label),
                                                   (const uint8_t *)label)) &&
                 coap_add_data(exchange->reply, block->length, payload);
    set_status(exchange, built ? status : 500);
}

bool qr_exchange_fits_whole(const qr_exchange *exchange, size_t length)
{
    return length + USUAL_OPTION_BYTES <= qr_exchange_room(exchange);
}

void qr_exchange_send_whole(const qr_exchange *exchange, unsigned status, const char *text,
                            size_t length)
{
    if (qr_exchange_fits_whole(exchange, length)) {
        /* The original server gives its JSON as plain text. */
        qr_exchange_send(exchange, status, COAP_MEDIATYPE_TEXT_PLAIN,
                         &(qr_block){.length = length, .is_whole = true}, NULL, text);
    } else {
        qr_exchange_refuse(exchange, 400, "pad the request", 0);
    }
}
