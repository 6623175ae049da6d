#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "standin.h"

int standin_udp_open(bool is_ipv6)
{
    return socket(is_ipv6 ? AF_INET6 : AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

int standin_udp_connect(int udp, bool is_ipv6, const uint8_t *address, uint16_t port)
{
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons(port)};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)};

    if (is_ipv6) {
        memcpy(&v6.sin6_addr, address, sizeof v6.sin6_addr);
        return connect(udp, (struct sockaddr *)&v6, sizeof v6);
    }
    memcpy(&v4.sin_addr, address, sizeof v4.sin_addr);
    return connect(udp, (struct sockaddr *)&v4, sizeof v4);
}

int standin_udp_send(int udp, const void *datagram, size_t length)
{
    ssize_t sent = send(udp, datagram, length, 0);

    /* The refusal was of an earlier datagram, and the stand-in passes none on. */
    return (int)(sent < 0 && errno == ECONNREFUSED ? send(udp, datagram, length, 0) : sent);
}

bool standin_udp_wait(int udp, int64_t timeout_ns)
{
    struct timespec timeout = {timeout_ns / 1000000000, timeout_ns % 1000000000};

    return ppoll(&(struct pollfd){.fd = udp, .events = POLLIN}, 1, &timeout, NULL) > 0;
}

int standin_udp_receive(int udp, void *buffer, size_t capacity)
{
    return (int)recv(udp, buffer, capacity, 0);
}

void standin_udp_close(int udp)
{
    close(udp);
}

bool standin_parse_address(bool is_ipv6, const char *text, void *address)
{
    return inet_pton(is_ipv6 ? AF_INET6 : AF_INET, text, address) == 1;
}
