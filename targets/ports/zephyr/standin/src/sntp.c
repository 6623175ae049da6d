/* One SNTP query (RFC 4330) to a numeric address. */
#include <errno.h>
#include <stdio.h>
#include <zephyr/net/sntp.h>

#include "standin.h"

enum { PACKET_BYTES = 48, CLIENT_REQUEST = 0x23, TRANSMIT_TIME = 40 };
#define SECONDS_FROM_1900_TO_1970 2208988800u

int sntp_simple(const char *server, uint32_t timeout, struct sntp_time *ts)
{
    uint8_t address[4], packet[PACKET_BYTES] = {CLIENT_REQUEST};
    char host[16];
    unsigned short port = 123;
    uint32_t seconds = 0;

    if (sscanf(server, "%15[^:]:%hu", host, &port) < 1 ||
        !standin_parse_address(false, host, address)) {
        return -EINVAL;
    }
    int udp = standin_udp_open(false);
    bool answered = standin_link_is_up() && standin_udp_connect(udp, false, address, port) == 0 &&
                    standin_udp_send(udp, packet, sizeof packet) == sizeof packet &&
                    standin_udp_wait(udp, (int64_t)timeout * 1000000) &&
                    standin_udp_receive(udp, packet, sizeof packet) == sizeof packet;
    standin_udp_close(udp);
    for (int i = 0; i < 4; i++) {
        seconds = seconds << 8 | packet[TRANSMIT_TIME + i];
    }
    *ts = (struct sntp_time){.seconds = seconds - SECONDS_FROM_1900_TO_1970};
    return answered ? 0 : -ETIMEDOUT;
}
