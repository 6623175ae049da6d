/* Finding how deep the calling thread's stack has been used, by painting it beforehand. */
#ifndef QRIG_STACK_H
#define QRIG_STACK_H

#include <stdint.h>

/* From `low` up to the caller's frame. */
void qr_stack_paint(uintptr_t low);
/* The lowest address written since then. Zero if no paint is left, and so the peak is unknown. */
uintptr_t qr_stack_deepest(uintptr_t low);

#endif
