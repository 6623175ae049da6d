#ifndef STANDIN_ZEPHYR_SYS_SYS_HEAP_H
#define STANDIN_ZEPHYR_SYS_SYS_HEAP_H

#include <stddef.h>

struct sys_heap {
    size_t init_bytes;
    size_t standin_allocated;
};

struct sys_memory_stats {
    size_t free_bytes, allocated_bytes, max_allocated_bytes;
};

int sys_heap_runtime_stats_get(struct sys_heap *heap, struct sys_memory_stats *stats);

#endif
