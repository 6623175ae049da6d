/* A best-fit heap that touches the free space at its top only when no other gap will do.
 *
 * With that rule a smaller heap places every block at the same address until one no longer fits.
 * So the highest address reached is exactly the smallest heap that would have done, which the C
 * library's malloc cannot tell us. */
#include "arena.h"

#include <stdint.h>

#include "qrig/port.h"

typedef struct gap {
    size_t size;
    struct gap *next; /* in address order, and never adjacent */
} gap;

static gap *gaps;
static char *start, *end, *highest;

static size_t rounded_up(size_t size)
{
    return (size + sizeof(gap) - 1) & ~(sizeof(gap) - 1);
}

static char *end_of(gap *free_block)
{
    return (char *)free_block + free_block->size;
}

void qr_arena_init(void *memory, size_t size)
{
    size &= ~(sizeof(gap) - 1);
    start = highest = memory;
    end = start + size;
    gaps = memory;
    *gaps = (gap){.size = size};
}

static gap **best_gap(size_t size)
{
    gap **best = NULL;

    for (gap **link = &gaps; *link != NULL; link = &(*link)->next) {
        gap *each = *link;
        if (each->size >= size &&
            (best == NULL || (each->size < (*best)->size && end_of(each) != end))) {
            best = link;
        }
    }
    return best;
}

void *qr_port_alloc(size_t size)
{
    size = rounded_up(size);
    gap **link = best_gap(size);
    if (link == NULL) {
        return NULL;
    }
    gap *found = *link;
    char *beyond = (char *)found + size;
    if (found->size == size) {
        *link = found->next;
    } else {
        *link = (gap *)beyond;
        **link = (gap){.size = found->size - size, .next = found->next};
    }
    if (beyond > highest) {
        highest = beyond;
    }
    return found;
}

static void merge_with_next(gap *free_block)
{
    if (end_of(free_block) == (char *)free_block->next) {
        free_block->size += free_block->next->size;
        free_block->next = free_block->next->next;
    }
}

void qr_port_free(void *block, size_t size)
{
    gap *freed = block, *before = NULL, **link = &gaps;

    while (*link != NULL && *link < freed) {
        before = *link;
        link = &before->next;
    }
    *freed = (gap){.size = rounded_up(size), .next = *link};
    *link = freed;
    merge_with_next(freed);
    if (before != NULL) {
        merge_with_next(before);
    }
}

size_t qr_port_take_heap_needed(void)
{
    size_t needed = (size_t)(highest - start);

    /* The next span starts from the blocks that are still live. */
    highest = end;
    for (gap *each = gaps; each != NULL; each = each->next) {
        if (end_of(each) == end) {
            highest = (char *)each;
        }
    }
    return needed;
}
