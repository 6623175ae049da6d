/* The allocator is the rv32 board's, so "heap needed" means the same on both. Wi-Fi has the system
 * heap to itself, so its buffers never count towards a trial's peak. */
#include <zephyr/init.h>

#include "arena.h"

static int init_heap(void)
{
    /* Zeroed on purpose: on the ESP32, memory that is not goes to the smaller bank. */
    static _Alignas(16) char memory[CONFIG_QRIG_HEAP_SIZE];

    qr_arena_init(memory, sizeof memory);
    return 0;
}

SYS_INIT(init_heap, PRE_KERNEL_1, 0);
