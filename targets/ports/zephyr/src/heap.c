/* The allocator is the runtime's, as on rv32, so "heap needed" means the same on both. Wi-Fi has
 * the system heap to itself, so its buffers never count towards a trial's peak. */
#include <stdint.h>
#include <zephyr/init.h>

#include "arena.h"

#ifndef CONFIG_QRIG_MALLOC_TAKES_THE_REST
extern char qr_heap_start[];
#elif CONFIG_QRIG_HEAP_SIZE > 0
/* It is zeroed on purpose: the ESP32 puts memory that is not zeroed in its smaller bank. */
_Alignas(16) char qr_heap_start[CONFIG_QRIG_HEAP_SIZE];
#else
#error "malloc has the RAM that is left. Set CONFIG_COMMON_LIBC_MALLOC_ARENA_SIZE to 0 or more."
#endif

/* From heap.ld. */
extern char qr_heap_end[];

static int init_heap(void)
{
    qr_arena_init(qr_heap_start, (uintptr_t)qr_heap_end - (uintptr_t)qr_heap_start);
    return 0;
}

SYS_INIT(init_heap, PRE_KERNEL_1, 0);
