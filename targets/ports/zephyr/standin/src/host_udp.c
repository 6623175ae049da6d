#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "standin.h"

int standin_udp_open(void)
{
    return socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

int standin_udp_connect(int udp, const uint8_t address[4], uint16_t port)
{
    struct sockaddr_in peer = {.sin_family = AF_INET, .sin_port = htons(port)};

    memcpy(&peer.sin_addr, address, sizeof peer.sin_addr);
    return connect(udp, (struct sockaddr *)&peer, sizeof peer);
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

bool standin_parse_address(const char *text, void *address)
{
    return inet_pton(AF_INET, text, address) == 1;
}
