/* What a library on Linux must do that a board need not. */
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "qrig/calendar.h"
#include "qrig/entropy.h"
#include "qrig/port.h"

/* The system has the date, and keeps it while the machine sleeps. */
int64_t qr_calendar_now(void)
{
    return time(NULL);
}

/* A child starts with its parent's pool, and would give the same bytes. */
static void part_from_parent(void)
{
    uint8_t reserve[64];

    qr_port_unlock();
    while (qr_entropy_get_isr(reserve, sizeof reserve) != 0) {
    }
    explicit_bzero(reserve, sizeof reserve);
    qr_entropy_top_up();
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(qr_port_lock, qr_port_unlock, part_from_parent);
}
