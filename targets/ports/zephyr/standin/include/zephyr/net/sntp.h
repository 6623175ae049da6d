#ifndef STANDIN_ZEPHYR_NET_SNTP_H
#define STANDIN_ZEPHYR_NET_SNTP_H

#include <stdint.h>

struct sntp_time {
    uint64_t seconds;
    uint32_t fraction;
};

int sntp_simple(const char *server, uint32_t timeout, struct sntp_time *ts);

#endif
