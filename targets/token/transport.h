/* Short APDUs, with command chaining and GET RESPONSE for objects that exceed one. */
#ifndef QRIG_TRANSPORT_H
#define QRIG_TRANSPORT_H

#include <stddef.h>
#include <stdint.h>

#include "words.h"

enum { QR_OBJECT_MAX = 8192, QR_COMMAND_MAX = 5 + 255 + 1, QR_RESPONSE_MAX = 256 + 2 };
enum { QR_PUT_DATA = 0xda };

/* A whole command. Its answer replaces its data, in a buffer of QR_OBJECT_MAX bytes. */
typedef struct {
    uint8_t instruction;
    uint16_t parameters;
    uint8_t *data;
    size_t length, answer_length;
} qr_request;

/* Returns the response's length, its status word included. */
size_t qr_transport_exchange(const uint8_t *apdu, size_t length, uint8_t response[QR_RESPONSE_MAX]);
void qr_transport_reset(void);

#endif
