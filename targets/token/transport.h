/* Short APDUs, with command chaining and GET RESPONSE for objects that exceed one. */
#ifndef QRIG_TRANSPORT_H
#define QRIG_TRANSPORT_H

#include <stddef.h>
#include <stdint.h>

enum { QR_COMMAND_MAX = 5 + 255 + 1, QR_RESPONSE_MAX = 256 + 2 };

/* Returns the response's length, its status word included. */
size_t qr_transport_exchange(const uint8_t *apdu, size_t length, uint8_t response[QR_RESPONSE_MAX]);
void qr_transport_reset(void);

#endif
