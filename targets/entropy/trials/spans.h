/* Measures spans. Nothing here may touch the console between a start and its readings. */
#ifndef QRIG_SPANS_H
#define QRIG_SPANS_H

#include "agent/meter.h"
#include "glue/traffic.h"

typedef struct {
    uint64_t ns;
    uint64_t instructions;
    qr_traffic_totals traffic;
} qr_reading;

/* Resets the heap and stack peaks, raises any marker, then takes the first reading. */
void qr_span_start(qr_reading *start);
/* Takes the main span's last reading, and lowers the marker. */
void qr_span_end(qr_reading *end);
void qr_span_read(qr_reading *reading);
/* The prefix tells a trial's spans apart. Only the main span, which has none, reports waiting
 * and its marker. */
void qr_span_report_cost(qr_reply *reply, const char *prefix, const qr_reading *from,
                         const qr_reading *to);
void qr_span_report_traffic(qr_reply *reply, const char *prefix, const qr_reading *from,
                            const qr_reading *to);
void qr_span_report_retransmissions(qr_reply *reply, const qr_reading *from, const qr_reading *to);
/* On boards with a radio, where the times at which replies arrive can show power saving. */
void qr_span_report_arrival(qr_reply *reply, const qr_reading *end);

#endif
