/* Gives wolfSSL the counting allocator. */
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/types.h>

#include "heap.h"

void *XMALLOC(size_t size, void *heap, int type)
{
    (void)heap;
    (void)type;
    return qr_heap_alloc(size);
}

void *XREALLOC(void *block, size_t size, void *heap, int type)
{
    (void)heap;
    (void)type;
    return qr_heap_realloc(block, size);
}

void XFREE(void *block, void *heap, int type)
{
    (void)heap;
    (void)type;
#ifdef QR_WIPE_ON_FREE
    qr_heap_wipe_and_free(block);
#else
    qr_heap_free(block);
#endif
}
