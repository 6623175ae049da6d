/* Unicorn's hooks for tests/runtime/tracer.py. In Python they would take minutes. */
#include <stddef.h>
#include <stdint.h>

enum { FETCH = 0 };

typedef struct {
    uint32_t address;
    uint16_t kind; /* FETCH, or Unicorn's number for a load or a store */
    uint16_t size;
} event;

typedef struct {
    event *events;
    uint64_t capacity, count; /* the count goes on past the capacity, to show an overflow */
    uint64_t begins_at, ends_at, is_on;
} recorder;

static void note(recorder *trace, int kind, uint64_t address, uint32_t size)
{
    if (trace->is_on && trace->count++ < trace->capacity) {
        trace->events[trace->count - 1] = (event){address, kind, size};
    }
}

void on_instruction(void *engine, uint64_t address, uint32_t size, recorder *trace)
{
    (void)engine;
    if (address == trace->begins_at || address == trace->ends_at) {
        trace->is_on = address == trace->begins_at;
    }
    note(trace, FETCH, address, size);
}

void on_access(void *engine, int kind, uint64_t address, int size, int64_t value, recorder *trace)
{
    (void)engine;
    (void)value;
    note(trace, kind, address, size);
}
