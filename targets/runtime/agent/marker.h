/* The pin that is high during a sample, for a power meter. An application that NEEDS instruments
 * has it. */
#ifndef QRIG_MARKER_H
#define QRIG_MARKER_H

#include "application.h"

/* True once the command "marker" has chosen a pin. */
extern bool qr_has_marker;

qr_handler qr_marker_open;
/* Adds when the pulse of a sample began, if there was one. */
void qr_marker_report(qr_reply *reply, uint64_t started_ns);

#endif
