/* Takes the place of libcoap's coap_mem.c and coap_time.c. */
#include "coap_config.h"

#include <coap3/coap.h>

#include "heap.h"
#include "qrig/port.h"

void coap_memory_init(void)
{
}

void *coap_malloc_type(coap_memory_tag_t type, size_t size)
{
    (void)type;
    return qr_heap_alloc(size);
}

void *coap_realloc_type(coap_memory_tag_t type, void *block, size_t size)
{
    (void)type;
    return qr_heap_realloc(block, size);
}

void coap_free_type(coap_memory_tag_t type, void *block)
{
    /* Messages carry the fetched entropy in the clear. */
    if (type == COAP_PDU_BUF) {
        qr_heap_wipe_and_free(block);
    } else {
        qr_heap_free(block);
    }
}

void coap_dump_memory_type_counts(coap_log_t level)
{
    (void)level;
}

void coap_clock_init(void)
{
}

void coap_ticks(coap_tick_t *now)
{
    *now = qr_port_now_ns() / (1000000000u / COAP_TICKS_PER_SECOND);
}

/* Only a server calls it, but without optimisation the call stays in. */
coap_time_t coap_ticks_to_rt(coap_tick_t ticks)
{
    return (coap_time_t)(ticks / COAP_TICKS_PER_SECOND);
}

uint64_t coap_ticks_to_rt_us(coap_tick_t ticks)
{
    return ticks * (1000000u / COAP_TICKS_PER_SECOND);
}
