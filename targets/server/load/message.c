#include "message.h"

#include <string.h>

enum { CONFIRMABLE = 0x40, ACKNOWLEDGEMENT = 0x60, RESET = 0x70, VERSION_AND_TYPE = 0xf0 };
enum { GET = 1, URI_PATH = 11, URI_QUERY = 15 };
enum { ID_AT = 2, ID_BYTES = 2, TOKEN_BYTES = 4, HEAD_BYTES = QR_COAP_HEADER_BYTES + TOKEN_BYTES };
/* From this value on, an option's delta or length takes a byte of its own. */
enum { EXTENDED = 13, LONGEST_OPTION = 255 };

static bool add_option(qr_load_request *request, size_t delta, const char *value, size_t length)
{
    uint8_t *at = request->bytes + request->length;

    if (length > LONGEST_OPTION || request->length + 3 + length > sizeof request->bytes) {
        return false;
    }
    *at++ = (uint8_t)((delta < EXTENDED ? delta : EXTENDED) << 4 |
                      (length < EXTENDED ? length : EXTENDED));
    if (delta >= EXTENDED) {
        *at++ = (uint8_t)(delta - EXTENDED);
    }
    if (length >= EXTENDED) {
        *at++ = (uint8_t)(length - EXTENDED);
    }
    memcpy(at, value, length);
    request->length = (size_t)(at - request->bytes) + length;
    return true;
}

static bool add_parts(qr_load_request *request, size_t *previous, size_t option, const char *text,
                      const char *divider)
{
    while (*(text += strspn(text, divider)) != '\0') {
        size_t length = strcspn(text, divider);
        if (!add_option(request, option - *previous, text, length)) {
            return false;
        }
        *previous = option;
        text += length;
    }
    return true;
}

bool qr_load_request_encode(qr_load_request *request, const char *path, const char *query)
{
    size_t previous = 0;

    *request = (qr_load_request){.bytes = {CONFIRMABLE | TOKEN_BYTES, GET}, .length = HEAD_BYTES};
    return add_parts(request, &previous, URI_PATH, path, "/") &&
           add_parts(request, &previous, URI_QUERY, query, "&");
}

void qr_load_request_number(qr_load_request *request, uint32_t number)
{
    request->bytes[ID_AT] = (uint8_t)(number >> 8);
    request->bytes[ID_AT + 1] = (uint8_t)number;
    memcpy(request->bytes + QR_COAP_HEADER_BYTES, &number, TOKEN_BYTES);
}

int qr_load_reply_code(const qr_load_request *request, const uint8_t *message, size_t length)
{
    if (length == QR_COAP_HEADER_BYTES && message[0] == RESET) {
        return memcmp(message + ID_AT, request->bytes + ID_AT, ID_BYTES) == 0 ? 0 : -1;
    }
    bool has_our_token = length >= HEAD_BYTES && (message[0] & ~VERSION_AND_TYPE) == TOKEN_BYTES &&
                         memcmp(message + QR_COAP_HEADER_BYTES,
                                request->bytes + QR_COAP_HEADER_BYTES, TOKEN_BYTES) == 0;
    return has_our_token ? message[1] : -1;
}

bool qr_load_acknowledgement(const uint8_t *message, size_t length,
                             uint8_t acknowledgement[QR_COAP_HEADER_BYTES])
{
    if (length < QR_COAP_HEADER_BYTES || (message[0] & VERSION_AND_TYPE) != CONFIRMABLE) {
        return false;
    }
    acknowledgement[0] = ACKNOWLEDGEMENT;
    acknowledgement[1] = 0;
    memcpy(acknowledgement + ID_AT, message + ID_AT, ID_BYTES);
    return true;
}
