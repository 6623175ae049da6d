/* Instructions as QEMU counts them, less the time that the processor sleeps. They include the
 * kernel, the drivers and the network stack. */
#include <zephyr/init.h>
#include <zephyr/kernel.h>

#include "qrig/port.h"

/* QEMU's counter can run on through a sleep, at one count a nanosecond. */
static uint64_t slept;

/* It has no retry, so every reading costs the same. */
static uint64_t counter(void)
{
    uint32_t high = csr_read(minstreth), low = csr_read(minstret), later_high = csr_read(minstreth);

    /* If the two differ, a small low half was read after the carry. */
    high += (later_high - high) & ((low >> 31) - 1);
    return (uint64_t)high << 32 | low;
}

/* Interrupts are masked here. One ends the sleep, and its handler is counted. */
void arch_cpu_idle(void)
{
    uint64_t before = counter();

    __asm__ volatile("wfi" ::: "memory");
    slept += counter() - before;
    irq_unlock(MSTATUS_IEN);
}

/* Only the idle thread changes `slept`, and it cannot preempt this one. */
uint64_t qr_port_instructions(void)
{
    return counter() - slept;
}

/* With any other setting of -icount the counter follows a clock. */
static int check_counter(void)
{
    uint32_t before, after;

    __asm__ volatile("csrr %0, minstret\n nop\n nop\n csrr %1, minstret"
                     : "=&r"(before), "=r"(after));
    if (after - before != 3) {
        printk("QEMU is not counting instructions. Start it with -icount shift=0.\n");
        k_panic();
    }
    return 0;
}

SYS_INIT(check_counter, PRE_KERNEL_2, 0);
