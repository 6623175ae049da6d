/* Measures spans. Nothing here may touch the console between a start and its readings. */
#ifndef QRIG_METER_H
#define QRIG_METER_H

#include "glue/traffic.h"
#include "line.h"

typedef struct {
    uint64_t ns;
    uint64_t instructions;
    qr_traffic_totals traffic;
} qr_reading;

/* Resets the heap and stack peaks, then takes the first reading. */
void qr_meter_start(qr_reading *start);
void qr_meter_read(qr_reading *reading);
/* Call these straight after the last reading, before anything else uses the stack or the heap. */
void qr_meter_report_stack(qr_reply *reply);
void qr_meter_report_heap(qr_reply *reply);
/* The prefix tells a trial's spans apart. Only the main span, which has none, reports waiting. */
void qr_meter_report_cost(qr_reply *reply, const char *prefix, const qr_reading *from,
                          const qr_reading *to);
void qr_meter_report_traffic(qr_reply *reply, const char *prefix, const qr_reading *from,
                             const qr_reading *to);
void qr_meter_report_retransmissions(qr_reply *reply, const qr_reading *from, const qr_reading *to);
/* On boards with a radio, where the times at which replies arrive can show power saving. */
void qr_meter_report_arrival(qr_reply *reply, const qr_reading *end);

#endif
