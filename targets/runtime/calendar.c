#include "qrig/calendar.h"

#include "qrig/port.h"

static int64_t seconds_when_set;
static uint64_t clock_when_set;

void qr_calendar_set(int64_t unix_seconds)
{
    seconds_when_set = unix_seconds;
    clock_when_set = qr_port_now_ns();
}

int64_t qr_calendar_now(void)
{
    return seconds_when_set + (int64_t)((qr_port_now_ns() - clock_when_set) / 1000000000u);
}
