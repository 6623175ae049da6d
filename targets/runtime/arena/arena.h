#ifndef QRIG_ARENA_H
#define QRIG_ARENA_H

#include <stddef.h>

/* Hands this memory, aligned to 8 bytes, to qr_port_alloc. */
void qr_arena_init(void *memory, size_t size);

#endif
