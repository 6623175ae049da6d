/* Replays "SLOT SIZE" lines on the rv32 port's allocator. A full slot is freed instead. */
#include <stdio.h>
#include <stdlib.h>

#include "arena.h"
#include "qrig/port.h"

int main(int argc, char **argv)
{
    size_t heap_size = strtoul(argv[argc - 1], NULL, 10), sizes[32], slot, size;
    char *heap = malloc(heap_size), *blocks[32] = {0};

    qr_arena_init(heap, heap_size);
    while (scanf("%zu %zu", &slot, &size) == 2) {
        if (blocks[slot] != NULL) {
            qr_port_free(blocks[slot], sizes[slot]);
            blocks[slot] = NULL;
        } else {
            blocks[slot] = qr_port_alloc(sizes[slot] = size);
            printf("%ld\n", blocks[slot] == NULL ? -1 : (long)(blocks[slot] - heap));
        }
    }
    printf("%zu\n", qr_port_take_heap_needed());
    free(heap);
    return 0;
}
