/* Finding how deep the calling thread's stack has been used, by painting it beforehand. */
#ifndef QRIG_STACK_H
#define QRIG_STACK_H

#include <stdbool.h>
#include <stdint.h>

/* From `low` up to the caller's frame. */
void qr_stack_paint(uintptr_t low);
/* The lowest address written since then. Zero if no paint is left, and so the peak is unknown. */
uintptr_t qr_stack_deepest(uintptr_t low);
/* Whether the paint just above `low` is whole. It reads too little to disturb the caches. */
bool qr_stack_has_held(uintptr_t low);

#endif
