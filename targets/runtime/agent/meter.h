/* The peaks of the heap and the stack over a span. Nothing may touch the console within it. */
#ifndef QRIG_METER_H
#define QRIG_METER_H

#include "line.h"

void qr_meter_reset_peaks(void);
/* Call these straight after the span, before anything else uses the stack or the heap. */
void qr_meter_report_stack(qr_reply *reply);
void qr_meter_report_heap(qr_reply *reply);

#endif
