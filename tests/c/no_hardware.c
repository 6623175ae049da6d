/* An agent whose hardware generator answers but vouches for nothing, as with the radio off. */
#include "qrig/port.h"

int __real_qr_port_random(uint8_t *buffer, size_t length);

int __wrap_qr_port_random(uint8_t *buffer, size_t length)
{
    __real_qr_port_random(buffer, length);
    return 0;
}
