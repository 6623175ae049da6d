#include <errno.h>
#include <string.h>
#include <zephyr/net/socket.h>

#include "qrig/port.h"

static int udp = -1;

static int length_or_error(ssize_t result)
{
    if (result >= 0) {
        return (int)result;
    }
    return errno == ENETDOWN || errno == ENETUNREACH || errno == EHOSTUNREACH ? QR_PORT_UNREACHABLE
                                                                              : QR_PORT_FAILED;
}

static bool open_to(int family, const void *address, socklen_t size)
{
    udp = zsock_socket(family, SOCK_DGRAM, IPPROTO_UDP);
    return udp >= 0 && zsock_connect(udp, address, size) == 0;
}

bool qr_port_udp_open(const qr_endpoint *peer)
{
#ifdef CONFIG_NET_IPV6
    if (peer->is_ipv6) {
        struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(peer->port)};

        memcpy(&v6.sin6_addr, peer->address6, sizeof peer->address6);
        return open_to(AF_INET6, &v6, sizeof v6);
    }
#endif
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons(peer->port)};

    memcpy(&v4.sin_addr, peer->address, sizeof peer->address);
    return !peer->is_ipv6 && open_to(AF_INET, &v4, sizeof v4);
}

int qr_port_udp_send(const uint8_t *datagram, size_t length)
{
    return length_or_error(zsock_send(udp, datagram, length, 0));
}

bool qr_port_udp_wait(uint32_t timeout_ms)
{
    struct zsock_pollfd readable = {.fd = udp, .events = ZSOCK_POLLIN};

    return zsock_poll(&readable, 1, (int)timeout_ms) > 0;
}

int qr_port_udp_receive(uint8_t *buffer, size_t capacity)
{
    return length_or_error(zsock_recv(udp, buffer, capacity, ZSOCK_MSG_DONTWAIT));
}

void qr_port_udp_close(void)
{
    if (udp >= 0) {
        zsock_close(udp);
    }
    udp = -1;
}
