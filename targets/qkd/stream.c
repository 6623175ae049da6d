#include "stream.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <wolfssl/error-ssl.h>

#include "qrig/port.h"

#define NS_PER_MS UINT64_C(1000000)

void qr_stream_open(qr_stream *stream, uint32_t timeout_ms)
{
    uint64_t now = qr_port_now_ns();

    *stream = (qr_stream){
        .socket = -1, .deadline_ns = now + timeout_ms * NS_PER_MS, .step_began_ns = now};
}

static void end_step(qr_stream *stream, uint64_t at_ns, qr_step next)
{
    stream->ns[stream->step] += at_ns - stream->step_began_ns;
    stream->step_began_ns = at_ns;
    stream->step = next;
}

void qr_stream_begin(qr_stream *stream, qr_step next)
{
    end_step(stream, qr_port_now_ns(), next);
    stream->follows_flights = next == QR_STEP_CLIENT_HELLO;
}

static bool is_ready(qr_stream *stream, short events)
{
    for (uint64_t now; (now = qr_port_now_ns()) < stream->deadline_ns;) {
        int wait_ms = (int)((stream->deadline_ns - now) / NS_PER_MS) + 1;
        if (poll(&(struct pollfd){.fd = stream->socket, .events = events}, 1, wait_ms) > 0) {
            return true;
        }
    }
    stream->trouble = QR_TIMEOUT;
    return false;
}

bool qr_stream_set_nodelay(qr_stream *stream, bool is_on)
{
    return setsockopt(stream->socket, IPPROTO_TCP, TCP_NODELAY, &(int){is_on}, sizeof(int)) == 0;
}

qr_status qr_stream_connect(qr_stream *stream, const uint8_t address[4], uint16_t port)
{
    struct sockaddr_in peer = {.sin_family = AF_INET, .sin_port = htons(port)};
    int error = 0;

    memcpy(&peer.sin_addr, address, sizeof peer.sin_addr);
    stream->socket = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (stream->socket < 0) {
        return QR_NETWORK_ERROR;
    }
    if (connect(stream->socket, (struct sockaddr *)&peer, sizeof peer) != 0 &&
        errno != EINPROGRESS) {
        return QR_UNREACHABLE;
    }
    if (!is_ready(stream, POLLOUT)) {
        return QR_TIMEOUT;
    }
    getsockopt(stream->socket, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    return error == 0 ? QR_OK : QR_UNREACHABLE;
}

static int transfer(qr_stream *stream, char *data, int length, bool is_sending)
{
    bool step_sends = stream->step == QR_STEP_CLIENT_HELLO || stream->step == QR_STEP_CLIENT_FINISH;
    ssize_t moved;

    if (stream->follows_flights && step_sends != is_sending &&
        stream->step < QR_STEP_SERVER_FINISH) {
        end_step(stream, stream->last_byte_ns, stream->step + 1);
    }
    /* A peer that always has another byte ready must meet the deadline too. */
    if (qr_port_now_ns() >= stream->deadline_ns) {
        stream->trouble = QR_TIMEOUT;
        return WOLFSSL_CBIO_ERR_GENERAL;
    }
    do {
        moved = is_sending ? send(stream->socket, data, (size_t)length, MSG_NOSIGNAL | MSG_DONTWAIT)
                           : recv(stream->socket, data, (size_t)length, MSG_DONTWAIT);
    } while (moved < 0 && (errno == EAGAIN || errno == EINTR) &&
             is_ready(stream, is_sending ? POLLOUT : POLLIN));
    if (moved <= 0) {
        stream->trouble = stream->trouble == QR_OK ? QR_NETWORK_ERROR : stream->trouble;
        return WOLFSSL_CBIO_ERR_GENERAL;
    }
    stream->last_byte_ns = qr_port_now_ns();
    stream->bytes[stream->step] += (uint64_t)moved;
    *(is_sending ? &stream->tx_bytes : &stream->rx_bytes) += (uint64_t)moved;
    return (int)moved;
}

static int send_bytes(WOLFSSL *session, char *data, int length, void *stream)
{
    (void)session;
    return transfer(stream, data, length, true);
}

static int receive_bytes(WOLFSSL *session, char *data, int length, void *stream)
{
    (void)session;
    return transfer(stream, data, length, false);
}

WOLFSSL *qr_stream_session(qr_stream *stream, WOLFSSL_CTX *context)
{
    WOLFSSL *session = wolfSSL_new(context);

    if (session != NULL) {
        wolfSSL_SSLSetIOSend(session, send_bytes);
        wolfSSL_SSLSetIORecv(session, receive_bytes);
        wolfSSL_SetIOWriteCtx(session, stream);
        wolfSSL_SetIOReadCtx(session, stream);
    }
    return session;
}

qr_status qr_stream_failure(const qr_stream *stream, WOLFSSL *session, int result, int *detail)
{
    WOLFSSL_ALERT_HISTORY alerts = {0};

    switch (*detail = wolfSSL_get_error(session, result)) {
    case ASN_NO_SIGNER_E:
    case ASN_SELF_SIGNED_E:
    case ASN_SIG_CONFIRM_E:
        return QR_UNTRUSTED_CERTIFICATE;
    case ASN_AFTER_DATE_E:
        return QR_EXPIRED_CERTIFICATE;
    case ASN_BEFORE_DATE_E:
        return QR_PREMATURE_CERTIFICATE;
    case DOMAIN_NAME_MISMATCH:
        return QR_WRONG_NAME;
    case VERSION_ERROR:
        return QR_WRONG_VERSION;
    case MEMORY_E:
    case MEMORY_ERROR:
        return QR_OUT_OF_MEMORY;
    case FATAL_ERROR:
        wolfSSL_get_alert_history(session, &alerts);
        *detail = alerts.last_rx.code;
        return QR_REFUSED;
    default:
        return stream->trouble != QR_OK ? stream->trouble : QR_TLS_ERROR;
    }
}
