#include "heap.h"

#include <stdint.h>
#include <string.h>

#include "qrig/port.h"
#include "wipe.h"

typedef struct {
    _Alignas(2 * sizeof(void *)) size_t size;
} header;

qr_heap_usage qr_heap;

static header *header_of(void *block)
{
    return (header *)block - 1;
}

void *qr_heap_alloc(size_t size)
{
    header *head = size > SIZE_MAX / 2 ? NULL : qr_port_alloc(sizeof *head + size);

    if (head == NULL) {
        qr_heap.failures++;
        return NULL;
    }
    head->size = size;
    qr_heap.live += size;
    if (qr_heap.live > qr_heap.peak) {
        qr_heap.peak = qr_heap.live;
    }
    return head + 1;
}

void qr_heap_free(void *block)
{
    if (block != NULL) {
        header *head = header_of(block);
        qr_heap.live -= head->size;
        qr_port_free(head, sizeof *head + head->size);
    }
}

void qr_heap_wipe_and_free(void *block)
{
    if (block != NULL) {
        qr_wipe(block, header_of(block)->size);
        qr_heap_free(block);
    }
}

void *qr_heap_realloc(void *block, size_t size)
{
    void *moved = qr_heap_alloc(size);

    if (moved != NULL && block != NULL) {
        size_t old_size = header_of(block)->size;
        memcpy(moved, block, old_size < size ? old_size : size);
        qr_heap_wipe_and_free(block);
    }
    return moved;
}
