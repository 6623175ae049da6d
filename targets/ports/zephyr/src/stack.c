#include <zephyr/kernel.h>

#include "qrig/port.h"

/* Zephyr keeps its overflow sentinel in the lowest word. Painting over it would halt the board. */
enum { SENTINEL_BYTES = 4 };

void qr_port_stack_bounds(uintptr_t *low, uintptr_t *high)
{
    const struct k_thread *thread = k_current_get();

    *low = thread->stack_info.start + SENTINEL_BYTES;
    *high = thread->stack_info.start + thread->stack_info.size - thread->stack_info.delta;
}
