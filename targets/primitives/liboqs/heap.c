/* Counts liboqs's allocations. The build renames its calls to the C library to these. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "heap.h"

/* Lies just below each block. */
typedef struct {
    void *start;
    size_t size;
} header;

void *qr_oqs_aligned_alloc(size_t alignment, size_t size)
{
    size_t room = alignment > 2 * sizeof(header) ? alignment : 2 * sizeof(header);
    char *start = size > SIZE_MAX / 2 ? NULL : malloc(sizeof(header) + room + size);

    if (start == NULL) {
        qr_heap.failures++;
        return NULL;
    }
    header *block = (header *)(((uintptr_t)start + sizeof(header) + room) & ~(room - 1));
    block[-1] = (header){start, size};
    qr_heap.live += size;
    qr_heap.peak = qr_heap.live > qr_heap.peak ? qr_heap.live : qr_heap.peak;
    return block;
}

void *qr_oqs_malloc(size_t size)
{
    return qr_oqs_aligned_alloc(1, size);
}

void *qr_oqs_calloc(size_t count, size_t size)
{
    void *block = size != 0 && count > SIZE_MAX / size ? NULL : qr_oqs_malloc(count * size);

    return block == NULL ? NULL : memset(block, 0, count * size);
}

void qr_oqs_free(void *block)
{
    if (block != NULL) {
        const header *head = (header *)block - 1;
        qr_heap.live -= head->size;
        free(head->start);
    }
}
