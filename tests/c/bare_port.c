/* What crypto_driver.c needs of port.h on the emulated board. */
#include <stdlib.h>

#include "qrig/port.h"

void *qr_port_alloc(size_t size)
{
    return malloc(size);
}

void qr_port_free(void *block, size_t size)
{
    (void)size;
    free(block);
}

int qr_port_random(uint8_t *buffer, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        buffer[i] = (uint8_t)rand();
    }
    return 8 * (int)length;
}

void qr_port_lock(void)
{
}

void qr_port_unlock(void)
{
}

unsigned qr_port_irq_lock(void)
{
    return 0;
}

void qr_port_irq_unlock(unsigned key)
{
    (void)key;
}
