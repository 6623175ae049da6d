/* The few socket calls that a libcoap client makes, over port.h. */
#include <errno.h>
#include <netinet/in.h>
#include <string.h>

#include "qrig/port.h"
#include "traffic.h"

qr_traffic_totals qr_traffic;
bool qr_traffic_times_waits, qr_traffic_heard_dtls_1_2;
const qr_endpoint *qr_traffic_peer;

/* If these were inlined, their callers would save registers for timing even where it is off. */
#define NOT_INLINED __attribute__((noinline))

enum { DTLS_HANDSHAKE_RECORD = 22, DTLS_ACK_RECORD = 26 };
/* Only DTLS 1.2 and older ask for a cookie with this message (RFC 9147, section 5.1). */
enum { MESSAGE_TYPE_AT = 13, HELLO_VERIFY_REQUEST = 3 };

static bool in_use, timed_out;
static struct sockaddr_in connected_to;
uint64_t qr_traffic_arrived_ns;

static int fail(int port_error)
{
    errno = port_error == QR_PORT_UNREACHABLE ? ECONNREFUSED : EIO;
    return -1;
}

void qr_traffic_note_timeout(void)
{
    timed_out = true;
}

int socket(int family, int type, int protocol)
{
    (void)protocol;
    if (in_use || family != AF_INET || type != SOCK_DGRAM) {
        return fail(QR_PORT_FAILED);
    }
    in_use = true;
    return 0;
}

int connect(int descriptor, const struct sockaddr *peer, socklen_t size)
{
    (void)descriptor;
    (void)size;

    memcpy(&connected_to, peer, sizeof connected_to);
    qr_traffic_heard_dtls_1_2 = false;
    return qr_port_udp_open(qr_traffic_peer) ? 0 : fail(QR_PORT_FAILED);
}

/* Sending counts as waiting: a server on the same machine can do all its work inside the call. */
NOT_INLINED static int timed_send(const void *datagram, size_t length)
{
    uint64_t began = qr_port_now_ns();
    int sent = qr_port_udp_send(datagram, length);

    qr_traffic.waiting_ns += qr_port_now_ns() - began;
    return sent;
}

ssize_t send(int descriptor, const void *datagram, size_t length, int flags)
{
    int sent =
        qr_traffic_times_waits ? timed_send(datagram, length) : qr_port_udp_send(datagram, length);
    (void)descriptor;
    (void)flags;

    if (sent < 0) {
        return fail(sent);
    }
    qr_traffic.tx_bytes += (unsigned)sent;
    qr_traffic.tx_datagrams++;
    /* A client acknowledges in the clear only to say, at once, that it missed the server's hello.
     * No CoAP message starts with that byte. */
    if (timed_out || (sent > 0 && *(const uint8_t *)datagram == DTLS_ACK_RECORD)) {
        qr_traffic.retransmissions++;
    }
    return sent;
}

ssize_t recv(int descriptor, void *buffer, size_t capacity, int flags)
{
    int received = qr_port_udp_receive(buffer, capacity);
    (void)descriptor;
    (void)flags;

    if (received < 0) {
        return fail(received);
    }
    qr_traffic.rx_bytes += (unsigned)received;
    qr_traffic.rx_datagrams++;
    const uint8_t *bytes = buffer;
    if (received > MESSAGE_TYPE_AT && bytes[0] == DTLS_HANDSHAKE_RECORD &&
        bytes[MESSAGE_TYPE_AT] == HELLO_VERIFY_REQUEST) {
        qr_traffic_heard_dtls_1_2 = true;
    }
#ifdef QR_PROFILE_FAST
    qr_traffic_arrived_ns = qr_port_now_ns();
#endif
    return received;
}

NOT_INLINED static bool timed_wait(uint32_t timeout_ms)
{
    uint64_t began = qr_port_now_ns();
    bool is_ready = qr_port_udp_wait(timeout_ms);

    qr_traffic.waiting_ns += qr_port_now_ns() - began;
    return is_ready;
}

int select(int count, fd_set *readable, fd_set *writable, fd_set *failed, struct timeval *timeout)
{
    (void)count;
    timed_out = false;
    *writable = 0;
    *failed = 0;
    /* The client never waits without a deadline, so a missing one is a fault. */
    if (timeout == NULL) {
        return fail(QR_PORT_FAILED);
    }
    uint32_t timeout_ms = (uint32_t)timeout->tv_sec * 1000 + (uint32_t)timeout->tv_usec / 1000;
    if (*readable) {
        *readable = qr_traffic_times_waits ? timed_wait(timeout_ms) : qr_port_udp_wait(timeout_ms);
    }
    return *readable;
}

int close(int descriptor)
{
    (void)descriptor;
    qr_port_udp_close();
    in_use = timed_out = false;
    return 0;
}

static int give_address(const struct sockaddr_in *known, struct sockaddr *address, socklen_t *size)
{
    memcpy(address, known, sizeof *known);
    *size = sizeof *known;
    return 0;
}

int getsockname(int descriptor, struct sockaddr *address, socklen_t *size)
{
    (void)descriptor;
    return give_address(&(struct sockaddr_in){.sin_family = AF_INET}, address, size);
}

int getpeername(int descriptor, struct sockaddr *address, socklen_t *size)
{
    (void)descriptor;
    return give_address(&connected_to, address, size);
}
