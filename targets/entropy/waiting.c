#include "waiting.h"

#include "tls.h"

#include <coap3/coap_libcoap_build.h>

#include "glue/traffic.h"

enum { NS_PER_MS = 1000000, MS_PER_SECOND = 1000 };

static qr_status process(const qr_waiting *waiting, uint64_t now_ns, uint32_t most_ms)
{
    if (now_ns >= waiting->deadline_ns) {
        return QR_TIMEOUT;
    }
    uint32_t left_ms = (uint32_t)((waiting->deadline_ns - now_ns) / NS_PER_MS) + 1;
    int spent =
        coap_io_process(waiting->client->internal.context, left_ms < most_ms ? left_ms : most_ms);
    return spent < 0 ? QR_NETWORK_ERROR : QR_OK;
}

#ifdef QR_PROFILE_FAST
/* The deadline ends a request first. */
enum { MOST_REPEATS = 10 };

static uint32_t now_ms(void)
{
    return (uint32_t)(qr_port_now_ns() / NS_PER_MS);
}

void qr_waiting_before_request(qr_client *client)
{
    coap_session_t *session = client->internal.session;
    qr_retry retry;

    qr_retry_start(&retry, client->internal.config->least_retry_ms, 0);
    uint32_t wait_ms = qr_retry_patience_ms(&retry);
    /* Its setter refuses less than a second, as RFC 7252 does for a path that is not measured. */
    session->ack_timeout =
        (coap_fixed_point_t){(uint16_t)(wait_ms / MS_PER_SECOND), wait_ms % MS_PER_SECOND};
    session->max_retransmit = MOST_REPEATS;
}

void qr_waiting_start(qr_waiting *waiting, qr_client *client, uint64_t deadline_ns)
{
    *waiting = (qr_waiting){.client = client, .deadline_ns = deadline_ns};
    qr_retry_start(&waiting->retry, client->internal.config->least_retry_ms, now_ms());
}

qr_status qr_waiting_step(qr_waiting *waiting)
{
    qr_client *client = waiting->client;
    bool is_handshake = client->internal.is_connecting;
    qr_traffic_totals before = qr_traffic;
    uint64_t now_ns = qr_port_now_ns();
    uint32_t started_ms = (uint32_t)(now_ns / NS_PER_MS);
    uint32_t wait_ms = is_handshake ? qr_retry_wait_ms(&waiting->retry, started_ms) : UINT32_MAX;

    /* Even when a repeat is due, the answer may be there already. */
    qr_status status = process(waiting, now_ns, wait_ms != 0 ? wait_ms : 1);
    if (!is_handshake && qr_traffic.retransmissions != before.retransmissions) {
        qr_retry_repeated(&waiting->retry, started_ms);
    }
    if (qr_traffic.rx_datagrams != before.rx_datagrams) {
        qr_retry_heard(&waiting->retry, (uint32_t)(qr_traffic_arrived_ns / NS_PER_MS), now_ms());
    } else if (status == QR_OK && wait_ms == 0 && client->internal.waiting) {
        qr_traffic_note_timeout();
        qr_tls_repeat(client);
        qr_retry_repeated(&waiting->retry, now_ms());
    }
    return status;
}
#else
/* The QEaaS study left libcoap's timers as they are. */
void qr_waiting_before_request(qr_client *client)
{
    (void)client;
}

void qr_waiting_start(qr_waiting *waiting, qr_client *client, uint64_t deadline_ns)
{
    waiting->client = client;
    waiting->deadline_ns = deadline_ns;
}

qr_status qr_waiting_step(qr_waiting *waiting)
{
    return process(waiting, qr_port_now_ns(), UINT32_MAX);
}
#endif
