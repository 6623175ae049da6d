#include "marker.h"

#include "qrig/instruments.h"

bool qr_has_marker;

qr_status qr_marker_open(const qr_command *command, qr_reply *reply)
{
    uint64_t chip, pin;

    if (!qr_command_number(command, "chip", UINT8_MAX, &chip) ||
        !qr_command_number(command, "pin", UINT16_MAX, &pin)) {
        return QR_BAD_ARGUMENT;
    }
    int error = qr_port_marker_open((unsigned)chip, (unsigned)pin);
    qr_reply_number(reply, "detail", error);
    qr_has_marker = error == 0;
    return qr_has_marker ? QR_OK : QR_BAD_ARGUMENT;
}

void qr_marker_report(qr_reply *reply, uint64_t started_ns)
{
    if (qr_has_marker) {
        qr_reply_number(reply, "marked_at_us", (int64_t)(started_ns / 1000));
    }
}
