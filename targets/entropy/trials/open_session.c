/* The trials that run on an open session: request and refill. */
#include "commands.h"
#include "spans.h"
#include "qrig/entropy.h"
#include "session.h"
#include "wipe.h"

typedef qr_status timed_step(uint8_t *out, size_t size);

static qr_status measure(timed_step *step, const qr_command *command, qr_reply *reply)
{
    uint8_t out[QR_FETCH_MAX];
    qr_reading start, end;
    size_t size;

    if (!qr_session_fetch_size(command, &size)) {
        return QR_BAD_ARGUMENT;
    }
    qr_status status = qr_session_prepare();
    if (status == QR_OK) {
        status = qr_session_open(0);
    }
    if (status == QR_OK) {
        qr_entropy_top_up();

        qr_span_start(&start);
        status = step(out, size);
        qr_span_end(&end);

        qr_meter_report_stack(reply);
        qr_meter_report_heap(reply);
        qr_span_report_cost(reply, "", &start, &end);
        qr_span_report_traffic(reply, "", &start, &end);
        qr_span_report_retransmissions(reply, &start, &end);
        qr_span_report_arrival(reply, &end);
    }
    qr_session_report(reply);
    /* A request still being retransmitted would hold up the next one. */
    if (status != QR_OK) {
        qr_session_drop();
    }
    qr_wipe(out, sizeof out);
    return status;
}

static qr_status request(uint8_t *out, size_t size)
{
    return qr_client_fetch(&qr_session, out, size);
}

static qr_status refill(uint8_t *out, size_t size)
{
    qr_status status = qr_client_refill(&qr_session, size);
    return status == QR_OK ? qr_entropy_get(out, size) : status;
}

qr_status qr_trial_request(const qr_command *command, qr_reply *reply)
{
    return measure(request, command, reply);
}

qr_status qr_trial_refill(const qr_command *command, qr_reply *reply)
{
    qr_status status = measure(refill, command, reply);

    qr_reply_number(reply, "credited_bits", status == QR_OK ? qr_session.credited_bits : 0);
    return status;
}
