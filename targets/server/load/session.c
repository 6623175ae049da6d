#include "session.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "algorithms.h"

/* RFC 9147, section 5.8.2, and RFC 7252, section 4.8. */
enum { DTLS_RESEND_SECONDS = 1, COAP_RESEND_SECONDS = 2 };

double qr_load_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void resend_after(qr_load_session *session, double seconds)
{
    double then = qr_load_now() + seconds;

    session->resend_interval = seconds;
    session->resend_at = then < session->deadline ? then : session->deadline;
}

static void end(qr_load_run *run, qr_load_session *session, qr_load_state state)
{
    /* Otherwise the server would keep its place until it expires. */
    if (session->ssl != NULL && wolfSSL_is_init_finished(session->ssl)) {
        wolfSSL_shutdown(session->ssl);
    }
    wolfSSL_free(session->ssl);
    if (session->link.socket >= 0) {
        close(session->link.socket);
    }
    run->tally.open -= session->counted;
    *session = (qr_load_session){.state = state};
}

static void fail_in_tls(qr_load_run *run, qr_load_session *session, int result)
{
    int error = wolfSSL_get_error(session->ssl, result);
    WOLFSSL_ALERT_HISTORY alerts;

    if (wolfSSL_get_alert_history(session->ssl, &alerts) == WOLFSSL_SUCCESS &&
        alerts.last_rx.code >= 0) {
        const char *name = wolfSSL_alert_desc_string_long(alerts.last_rx.code);
        qr_load_tally_error(&run->tally, QR_LOAD_ALERT, "alert %d: %s", alerts.last_rx.code,
                            name != NULL ? name : "unknown");
    } else if (session->link.error != 0) {
        qr_load_tally_error(&run->tally, QR_LOAD_SOCKET, "%s", strerror(session->link.error));
    } else {
        qr_load_tally_error(&run->tally, QR_LOAD_TLS, "wolfSSL %d: %s", error,
                            wolfSSL_ERR_reason_error_string((unsigned long)error));
    }
    end(run, session, QR_LOAD_FAILED);
}

static void fail_unless_waiting(qr_load_run *run, qr_load_session *session, int result)
{
    if (wolfSSL_get_error(session->ssl, result) != WOLFSSL_ERROR_WANT_READ) {
        fail_in_tls(run, session, result);
    }
}

static void send_request(qr_load_run *run, qr_load_session *session)
{
    qr_load_request_number(&run->request, session->request_number);
    int result = wolfSSL_write(session->ssl, run->request.bytes, (int)run->request.length);
    if (result <= 0) {
        fail_unless_waiting(run, session, result);
    }
}

static void start_request(qr_load_run *run, qr_load_session *session)
{
    session->state = QR_LOAD_ASKING;
    session->request_number++;
    resend_after(session, COAP_RESEND_SECONDS);
    send_request(run, session);
}

static void shake_hands(qr_load_run *run, qr_load_session *session)
{
    int result = wolfSSL_connect(session->ssl), signature = 0;

    if (result != WOLFSSL_SUCCESS) {
        fail_unless_waiting(run, session, result);
        return;
    }
    wolfSSL_get_peer_signature_type_nid(session->ssl, &signature);
    run->tally.signature = qr_sig_from_nid(signature);
    run->tally.cipher = qr_cipher_from_suite(wolfSSL_get_current_cipher_suite(session->ssl));
    run->tally.group = qr_kex_from_curve_name(wolfSSL_get_curve_name(session->ssl));
    if (strcmp(run->tally.group, run->options.group) != 0) {
        qr_load_tally_error(&run->tally, QR_LOAD_WRONG_GROUP, "negotiated %s", run->tally.group);
        end(run, session, QR_LOAD_FAILED);
        return;
    }
    start_request(run, session);
}

static void count_reply(qr_load_run *run, qr_load_session *session, int code)
{
    qr_load_tally *tally = &run->tally;

    if (code != QR_COAP_CONTENT) {
        qr_load_tally_error(tally, QR_LOAD_COAP, "CoAP %d.%02d", code >> 5, code & 31);
        end(run, session, QR_LOAD_FAILED);
        return;
    }
    session->state = QR_LOAD_IDLE;
    tally->requests++;
    if (!session->counted) {
        session->counted = true;
        tally->handshakes++;
        if (++tally->open > tally->most_open) {
            tally->most_open = tally->open;
        }
    }
}

static void read_reply(qr_load_run *run, qr_load_session *session)
{
    uint8_t message[2048], acknowledgement[QR_COAP_HEADER_BYTES];
    int length = wolfSSL_read(session->ssl, message, sizeof message);

    if (length <= 0) {
        fail_unless_waiting(run, session, length);
        return;
    }
    if (qr_load_acknowledgement(message, (size_t)length, acknowledgement)) {
        wolfSSL_write(session->ssl, acknowledgement, sizeof acknowledgement);
    }
    qr_load_request_number(&run->request, session->request_number);
    int code = qr_load_reply_code(&run->request, message, (size_t)length);
    if (code >= 0) {
        count_reply(run, session, code);
    }
}

static void resend_or_give_up(qr_load_run *run, qr_load_session *session)
{
    bool asking = session->state == QR_LOAD_ASKING;

    if (qr_load_now() >= session->deadline) {
        qr_load_tally_error(&run->tally, QR_LOAD_TIMEOUT, "no %s within %g s",
                            asking ? "reply" : "handshake", run->options.timeout);
        end(run, session, QR_LOAD_FAILED);
        return;
    }
    run->tally.retransmissions++;
    resend_after(session, 2 * session->resend_interval);
    /* Until the first reply, the handshake's last flight may be what was lost. */
    if (!session->counted && wolfSSL_dtls_got_timeout(session->ssl) != WOLFSSL_SUCCESS) {
        fail_in_tls(run, session, WOLFSSL_FATAL_ERROR);
    } else if (asking) {
        send_request(run, session);
    }
}

static void open_session(qr_load_run *run, qr_load_session *session)
{
    const struct sockaddr_in server = {.sin_family = AF_INET,
                                       .sin_port = htons(run->options.port),
                                       .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};

    session->link.socket = socket(AF_INET, SOCK_DGRAM, 0);
    if (session->link.socket < 0 ||
        connect(session->link.socket, (const struct sockaddr *)&server, sizeof server) != 0) {
        qr_load_tally_error(&run->tally, QR_LOAD_SOCKET, "%s", strerror(errno));
        end(run, session, QR_LOAD_FAILED);
        return;
    }
    session->ssl = qr_load_tls_new(run->context, &run->options, &session->link);
    if (session->ssl == NULL) {
        qr_load_tally_error(&run->tally, QR_LOAD_TLS, "wolfSSL cannot start a session");
        end(run, session, QR_LOAD_FAILED);
        return;
    }
    session->state = QR_LOAD_SHAKING_HANDS;
    resend_after(session, DTLS_RESEND_SECONDS);
    shake_hands(run, session);
}

void qr_load_session_ask(qr_load_run *run, qr_load_session *session)
{
    session->deadline = qr_load_now() + run->options.timeout;
    if (session->state == QR_LOAD_CLOSED) {
        open_session(run, session);
    } else {
        start_request(run, session);
    }
}

bool qr_load_session_is_busy(const qr_load_session *session)
{
    return session->state == QR_LOAD_SHAKING_HANDS || session->state == QR_LOAD_ASKING;
}

void qr_load_session_advance(qr_load_run *run, qr_load_session *session)
{
    if (session->state == QR_LOAD_SHAKING_HANDS) {
        shake_hands(run, session);
    } else {
        read_reply(run, session);
    }
    if (qr_load_session_is_busy(session) && qr_load_now() >= session->resend_at) {
        resend_or_give_up(run, session);
    }
}

void qr_load_session_close(qr_load_run *run, qr_load_session *session)
{
    end(run, session, QR_LOAD_CLOSED);
}
