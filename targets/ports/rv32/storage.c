/* The harness keeps the records in a file. */
#include <string.h>

#include "bridge.h"
#include "qrig/port.h"

int qr_port_storage_open(const char *name)
{
    return qr_bridge_call(QR_BRIDGE_STORAGE_OPEN, 0, name, strlen(name), NULL);
}

int qr_port_storage_read(unsigned record, uint8_t out[QR_STORAGE_RECORD_BYTES])
{
    return qr_bridge_call(QR_BRIDGE_STORAGE_READ, QR_STORAGE_RECORD_BYTES, &(uint8_t){record}, 1,
                          out);
}

bool qr_port_storage_write(unsigned record, const uint8_t *data, size_t length)
{
    return qr_bridge_call(QR_BRIDGE_STORAGE_WRITE, record, data, length, NULL) == 0;
}
