/* A new session and its first request. */
#include "commands.h"
#include "spans.h"
#include "qrig/entropy.h"
#include "session.h"
#include "wipe.h"

static qr_status measure(const qr_command *command, qr_reply *reply, bool makes_key_ahead)
{
    uint8_t fetched[QR_FETCH_MAX];
    qr_reading start, key_made, connected, answered;
    size_t size;

    if (!qr_session_fetch_size(command, &size)) {
        return QR_BAD_ARGUMENT;
    }
    qr_session_drop();
    qr_status status = qr_session_prepare();
    if (status != QR_OK) {
        qr_session_report(reply);
        return status;
    }
    /* Every iteration starts from a full pool, whatever ran before it. */
    qr_entropy_top_up();

    qr_span_start(&start);
    if (makes_key_ahead) {
        status = qr_session_make_key();
        qr_span_read(&key_made);
    }
    if (status == QR_OK) {
        status = qr_session_open(qr_session_is_handshake_only ? 0 : size);
    }
    qr_span_end(&connected);
    /* The request may have left already, but it is no part of the handshake's traffic. */
    if (status == QR_OK && qr_session.internal.first.datagram_bytes != 0) {
        connected.traffic.tx_bytes -= qr_session.internal.first.datagram_bytes;
        connected.traffic.tx_datagrams--;
    }
    bool will_fetch = status == QR_OK && !qr_session_is_handshake_only;
    if (will_fetch) {
        status = qr_client_fetch(&qr_session, fetched, size);
    }
    qr_span_read(&answered);

    qr_meter_report_stack(reply);
    qr_meter_report_heap(reply);
    qr_span_report_cost(reply, "", &start, &connected);
    qr_span_report_traffic(reply, "", &start, &connected);
    if (makes_key_ahead && status == QR_OK) {
        qr_span_report_cost(reply, "idle_", &start, &key_made);
        qr_span_report_cost(reply, "after_idle_", &key_made, &connected);
    }
    if (will_fetch) {
        qr_span_report_cost(reply, "first_response_", &start, &answered);
        qr_span_report_traffic(reply, "first_response_", &start, &answered);
    }
    qr_span_report_retransmissions(reply, &start, &answered);
    qr_span_report_arrival(reply, &answered);
    qr_session_report(reply);
    qr_session_drop();
    qr_wipe(fetched, sizeof fetched);
    return status;
}

qr_status qr_trial_handshake(const qr_command *command, qr_reply *reply)
{
    return measure(command, reply, false);
}

qr_status qr_trial_key_ahead(const qr_command *command, qr_reply *reply)
{
    return measure(command, reply, true);
}
