/* What a port adds to port.h for an application that NEEDS instruments. It may have neither. */
#ifndef QRIG_INSTRUMENTS_H
#define QRIG_INSTRUMENTS_H

#include <stdbool.h>
#include <stdint.h>

/* Processor cycles from any origin. Zero where they are not counted: a timer that runs at a fixed
 * rate, such as x86's TSC, does not count them. */
uint64_t qr_port_cycles(void);

/* Makes a pin an output, low, for a power meter to record. Returns zero or an errno. */
int qr_port_marker_open(unsigned chip, unsigned pin);
void qr_port_marker_set(bool is_high);

#endif
