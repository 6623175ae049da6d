/* The emulated board has no devices. It asks the harness (qrig/boards/rv32_bridge.py) instead. */
#ifndef QRIG_BRIDGE_H
#define QRIG_BRIDGE_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    QR_BRIDGE_HEAP_SIZE,
    QR_BRIDGE_CONSOLE_READ,
    QR_BRIDGE_CONSOLE_WRITE,
    QR_BRIDGE_UDP_OPEN,
    QR_BRIDGE_UDP_SEND,
    QR_BRIDGE_UDP_WAIT,
    QR_BRIDGE_UDP_RECEIVE,
    QR_BRIDGE_UDP_CLOSE,
    QR_BRIDGE_RANDOM,
    QR_BRIDGE_STORAGE_OPEN,
    QR_BRIDGE_STORAGE_READ,
    QR_BRIDGE_STORAGE_WRITE,
} qr_bridge_request;

void qr_bridge_open(void);
/* Where bytes come back, `argument` is the room at `answer`. Stops the board if the harness is
 * gone. */
int32_t qr_bridge_call(qr_bridge_request request, uint32_t argument, const void *data,
                       size_t length, void *answer);

#endif
