/* QEMU's cycle counter only repeats the instruction count, and it has no pins. */
#include "qrig/instruments.h"

#include <errno.h>

uint64_t qr_port_cycles(void)
{
    return 0;
}

int qr_port_marker_open(unsigned chip, unsigned pin)
{
    (void)chip;
    (void)pin;
    return ENODEV;
}

void qr_port_marker_set(bool is_high)
{
    (void)is_high;
}
