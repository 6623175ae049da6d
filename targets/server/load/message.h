/* The little of CoAP (RFC 7252, section 3) that a repeated GET needs. */
#ifndef QRIG_LOAD_MESSAGE_H
#define QRIG_LOAD_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { QR_COAP_CONTENT = 2 << 5 | 5, QR_COAP_HEADER_BYTES = 4 };

typedef struct {
    uint8_t bytes[512];
    size_t length;
} qr_load_request;

/* False if it would be too long. Slashes divide the path, and ampersands the query. */
bool qr_load_request_encode(qr_load_request *request, const char *path, const char *query);
/* Sets the token and the message id. */
void qr_load_request_number(qr_load_request *request, uint32_t number);

/* The code of a message that answers the request: zero for a reset, and -1 for any other. */
int qr_load_reply_code(const qr_load_request *request, const uint8_t *message, size_t length);
/* False if the message needs no acknowledgement. */
bool qr_load_acknowledgement(const uint8_t *message, size_t length,
                             uint8_t acknowledgement[QR_COAP_HEADER_BYTES]);

#endif
