#include "stack.h"

/* These functions reach below the stack pointer on purpose. */
#define STACK_WALKER __attribute__((noinline, no_sanitize_address))

#define PAINT 0xa5c35a3cu
/* Room for the painter's own frame, and for what an ABI keeps below the stack pointer. */
enum { PAINTER_MARGIN = 192, GUARD_BYTES = 256 };

STACK_WALKER void qr_stack_paint(uintptr_t low)
{
    uintptr_t high = (uintptr_t)__builtin_frame_address(0) - PAINTER_MARGIN;

    for (uintptr_t at = low; at < high; at += sizeof(uint32_t)) {
        *(volatile uint32_t *)at = PAINT;
    }
}

STACK_WALKER uintptr_t qr_stack_deepest(uintptr_t low)
{
    uintptr_t at = low, high = (uintptr_t)__builtin_frame_address(0);

    while (at < high && *(volatile uint32_t *)at == PAINT) {
        at += sizeof(uint32_t);
    }
    return at == low ? 0 : at;
}

STACK_WALKER bool qr_stack_has_held(uintptr_t low)
{
    uint32_t damage = 0;

    for (uintptr_t at = low; at < low + GUARD_BYTES; at += sizeof(uint32_t)) {
        damage |= *(volatile uint32_t *)at ^ PAINT;
    }
    return damage == 0;
}
