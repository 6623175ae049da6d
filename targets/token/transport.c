#include "transport.h"

#include <stdbool.h>
#include <string.h>

#include "card.h"
#include "wipe.h"

enum { CHAINING = 0x10, GET_RESPONSE = 0xc0, HEADER_BYTES = 4, MOST_EXPECTED = 256 };

typedef struct {
    uint8_t class, instruction;
    uint16_t parameters;
    const uint8_t *data;
    size_t length, expected;
} command;

static uint8_t buffer[QR_OBJECT_MAX];
static qr_request request = {.data = buffer};
static bool is_chaining;
static size_t answered;

void qr_transport_reset(void)
{
    /* The buffer may have held a PIN. */
    qr_wipe(buffer,
            request.length > request.answer_length ? request.length : request.answer_length);
    request = (qr_request){.data = buffer};
    is_chaining = false;
    answered = 0;
}

/* The four cases of ISO 7816-3, section 12.1.3. Extended lengths start with a zero. */
static bool parse(const uint8_t *apdu, size_t length, command *out)
{
    if (length < HEADER_BYTES) {
        return false;
    }
    const uint8_t *body = apdu + HEADER_BYTES;
    size_t rest = length - HEADER_BYTES;
    *out = (command){apdu[0], apdu[1], (uint16_t)(apdu[2] << 8 | apdu[3]), body, 0, 0};
    if (rest > 1) {
        if (body[0] == 0 || rest - 1 < body[0] || rest - 1 > body[0] + 1u) {
            return false;
        }
        out->data = body + 1;
        out->length = body[0];
        rest -= 1 + out->length;
    }
    if (rest == 1) {
        out->expected = apdu[length - 1] == 0 ? MOST_EXPECTED : apdu[length - 1];
    }
    return true;
}

static qr_status_word gather(const command *piece)
{
    if (!is_chaining) {
        qr_transport_reset();
        request.instruction = piece->instruction;
        request.parameters = piece->parameters;
    } else if (piece->instruction != request.instruction ||
               piece->parameters != request.parameters) {
        return QR_SW_CHAIN_BROKEN;
    }
    is_chaining = piece->class == CHAINING;
    if (is_chaining && piece->instruction != QR_PUT_DATA) {
        return QR_SW_CANNOT_CHAIN;
    }
    if (piece->length > sizeof buffer - request.length) {
        return QR_SW_NO_ROOM;
    }
    memcpy(buffer + request.length, piece->data, piece->length);
    request.length += piece->length;
    return is_chaining ? QR_SW_OK : qr_card_handle(&request);
}

static qr_status_word obey(const command *piece)
{
    if ((piece->class & ~CHAINING) != 0) {
        return QR_SW_UNKNOWN_CLASS;
    }
    if (piece->instruction != GET_RESPONSE || is_chaining || piece->class == CHAINING) {
        return gather(piece);
    }
    if (piece->length != 0) {
        return QR_SW_WRONG_LENGTH;
    }
    return piece->parameters != 0             ? QR_SW_WRONG_PARAMETERS
           : answered < request.answer_length ? QR_SW_OK
                                              : QR_SW_NOT_NOW;
}

size_t qr_transport_exchange(const uint8_t *apdu, size_t length, uint8_t response[QR_RESPONSE_MAX])
{
    command piece;
    unsigned word = parse(apdu, length, &piece) ? obey(&piece) : QR_SW_WRONG_LENGTH;
    size_t given = 0, left = 0;

    if (word == QR_SW_OK) {
        left = request.answer_length - answered;
        given = left < piece.expected ? left : piece.expected;
        memcpy(response, buffer + answered, given);
        answered += given;
        left -= given;
    }
    if (left > 0) {
        word = QR_SW_MORE | (left < MOST_EXPECTED ? (unsigned)left : 0);
    } else if (word != QR_SW_OK || !is_chaining) {
        qr_transport_reset();
    }
    response[given] = (uint8_t)(word >> 8);
    response[given + 1] = (uint8_t)word;
    return given + 2;
}
