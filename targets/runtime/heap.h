/* The counting allocator under libcoap and wolfSSL. For the client's thread only. */
#ifndef QRIG_HEAP_H
#define QRIG_HEAP_H

#include <stddef.h>

typedef struct {
    size_t live; /* bytes asked for, without headers or padding */
    size_t peak;
    unsigned failures;
} qr_heap_usage;

extern qr_heap_usage qr_heap;

void *qr_heap_alloc(size_t size);
void qr_heap_free(void *block);
/* For blocks that may hold a secret which their owner does not wipe. */
void qr_heap_wipe_and_free(void *block);
/* Always moves the block, and wipes the old one. */
void *qr_heap_realloc(void *block, size_t size);

#endif
