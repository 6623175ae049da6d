#include "spans.h"

#include <stdio.h>

#include "agent/board.h"
#include "agent/marker.h"
#include "qrig/instruments.h"
#include "qrig/port.h"

void qr_span_start(qr_reading *start)
{
    /* A board that counts instructions stands still while it waits. */
    qr_traffic_times_waits = qr_port_instructions() == 0;
    qr_meter_reset_peaks();
    if (qr_has_marker) {
        qr_port_marker_set(true);
    }
    qr_span_read(start);
}

void qr_span_end(qr_reading *end)
{
    qr_span_read(end);
    if (qr_has_marker) {
        qr_port_marker_set(false);
    }
}

void qr_span_read(qr_reading *reading)
{
    reading->traffic = qr_traffic;
    reading->ns = qr_port_now_ns();
    reading->instructions = qr_port_instructions();
}

static void report(qr_reply *reply, const char *prefix, const char *name, uint64_t value)
{
    char key[40];

    snprintf(key, sizeof key, "%s%s", prefix, name);
    qr_reply_number(reply, key, (int64_t)value);
}

void qr_span_report_cost(qr_reply *reply, const char *prefix, const qr_reading *from,
                         const qr_reading *to)
{
    report(reply, prefix, "time_ns", to->ns - from->ns);
    if (prefix[0] == '\0') {
        qr_marker_report(reply, from->ns);
    }
    if (to->instructions != 0) {
        report(reply, prefix, "instructions", to->instructions - from->instructions);
    } else if (prefix[0] == '\0') {
        report(reply, "", "waiting_ns", to->traffic.waiting_ns - from->traffic.waiting_ns);
    }
}

void qr_span_report_traffic(qr_reply *reply, const char *prefix, const qr_reading *from,
                            const qr_reading *to)
{
    report(reply, prefix, "tx_bytes", to->traffic.tx_bytes - from->traffic.tx_bytes);
    report(reply, prefix, "rx_bytes", to->traffic.rx_bytes - from->traffic.rx_bytes);
    report(reply, prefix, "tx_datagrams", to->traffic.tx_datagrams - from->traffic.tx_datagrams);
    report(reply, prefix, "rx_datagrams", to->traffic.rx_datagrams - from->traffic.rx_datagrams);
}

void qr_span_report_retransmissions(qr_reply *reply, const qr_reading *from, const qr_reading *to)
{
    report(reply, "", "retransmissions",
           to->traffic.retransmissions - from->traffic.retransmissions);
}

void qr_span_report_arrival(qr_reply *reply, const qr_reading *end)
{
    if (qr_this_board != NULL) {
        report(reply, "", "arrived_at_us", end->ns / 1000);
    }
}
