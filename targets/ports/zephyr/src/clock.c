/* The cycle counter, widened. It has 32 bits and wraps every 17.9 s at 240 MHz, and
 * k_cycle_get_64 does not work on Xtensa. */
#include <zephyr/kernel.h>

#include "qrig/instruments.h"
#include "qrig/port.h"

#define WRAP (UINT64_C(1) << 32)
#define NS_PER_SECOND UINT64_C(1000000000)

static uint64_t cycles_since_boot(void)
{
    static uint64_t total;
    static uint32_t last_cycles;
    static int64_t last_ticks;
    unsigned key = irq_lock();
    uint32_t cycles = k_cycle_get_32();
    int64_t ticks = k_uptime_ticks();
    uint32_t exact = cycles - last_cycles;
    /* The kernel's ticks are coarse but never wrap, so they tell how many wraps went unseen. No
     * timer has to wake up inside a span to count them. */
    uint64_t coarse = k_ticks_to_cyc_floor64((uint64_t)(ticks - last_ticks));
    uint64_t unseen = coarse > exact ? (coarse - exact + WRAP / 2) / WRAP : 0;
    uint64_t now = total + unseen * WRAP + exact;

    total = now;
    last_cycles = cycles;
    last_ticks = ticks;
    irq_unlock(key);
    return now;
}

uint64_t qr_port_now_ns(void)
{
    uint64_t cycles = cycles_since_boot(), rate = sys_clock_hw_cycles_per_sec();

    /* In two parts, because the plain product overflows after 77 s. */
    return cycles / rate * NS_PER_SECOND + cycles % rate * NS_PER_SECOND / rate;
}

#ifndef CONFIG_QRIG_QEMU
uint64_t qr_port_instructions(void)
{
    return 0;
}
#endif

/* On Xtensa the kernel's clock is the processor's own counter. Elsewhere it is a slower timer. */
uint64_t qr_port_cycles(void)
{
#ifdef CONFIG_XTENSA_TIMER
    return cycles_since_boot();
#else
    return 0;
#endif
}
