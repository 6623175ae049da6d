/* A 32-bit cycle counter, and the kernel's ticks, which come from the same oscillator. */
#include <errno.h>
#include <time.h>
#include <zephyr/kernel.h>

#include "standin.h"

enum { CYCLES_PER_TICK = CONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC / CONFIG_SYS_CLOCK_TICKS_PER_SEC };
/* The counter first wraps a quarter of a second after boot. */
#define FIRST_COUNT (0u - CONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC / 4)

static int64_t boot_ns;
static double rate;
static _Atomic uint64_t frozen_at;

int64_t standin_host_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void standin_sleep_ns(int64_t ns)
{
    struct timespec left = {ns / 1000000000, ns % 1000000000};

    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

__attribute__((constructor)) static void start_clock(void)
{
    boot_ns = standin_host_ns();
    rate = standin_setting("QRIG_STANDIN_CLOCK_RATE", 1);
}

void standin_freeze_clock(uint64_t cycles)
{
    frozen_at = cycles;
}

static uint64_t cycles_since_boot(void)
{
    double seconds = (double)(standin_host_ns() - boot_ns) / 1e9;

    if (frozen_at != 0) {
        return frozen_at - FIRST_COUNT;
    }
    /* With a dead counter the ticks go on, so that timeouts still end. */
    return (uint64_t)(seconds * (rate > 0 ? rate : 1) * CONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC);
}

uint32_t k_cycle_get_32(void)
{
    return rate > 0 ? (uint32_t)(FIRST_COUNT + cycles_since_boot()) : 0;
}

int64_t k_uptime_ticks(void)
{
    return (int64_t)(cycles_since_boot() / CYCLES_PER_TICK);
}

int64_t k_uptime_get(void)
{
    return k_uptime_ticks() * 1000 / CONFIG_SYS_CLOCK_TICKS_PER_SEC;
}

uint64_t k_ticks_to_cyc_floor64(uint64_t t)
{
    return t * CYCLES_PER_TICK;
}

int32_t k_msleep(int32_t ms)
{
    standin_sleep_ns((int64_t)ms * 1000000);
    return 0;
}
