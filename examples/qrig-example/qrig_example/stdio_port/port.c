/* qrig/port.h and qrig/instruments.h for a program with one thread: qrig-agent HEAP_BYTES. The
 * library qrig_arena gives the three functions of the heap. */
#include "qrig/port.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "arena.h"
#include "qrig/agent.h"
#include "qrig/instruments.h"

enum { WATCHED_STACK_BYTES = 100 * 1024 };

static uintptr_t stack_top;

uint64_t qr_port_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

size_t qr_port_console_read(char *buffer, size_t capacity)
{
    int letter = getchar();

    (void)capacity;
    buffer[0] = (char)letter;
    return letter != EOF;
}

void qr_port_console_write(const char *text, size_t length)
{
    fwrite(text, 1, length, stdout);
    fflush(stdout);
}

int qr_port_random(uint8_t *buffer, size_t length)
{
    return getentropy(buffer, length) == 0 ? 8 * (int)length : QR_PORT_FAILED;
}

void qr_port_stack_bounds(uintptr_t *low, uintptr_t *high)
{
    *high = stack_top;
    *low = stack_top - WATCHED_STACK_BYTES;
}

/* It has no counters, no pins, no other threads and no interrupts. */

uint64_t qr_port_instructions(void)
{
    return 0;
}

uint64_t qr_port_cycles(void)
{
    return 0;
}

int qr_port_marker_open(unsigned chip, unsigned pin)
{
    (void)chip;
    (void)pin;
    return ENODEV;
}

void qr_port_marker_set(bool is_high)
{
    (void)is_high;
}

void qr_port_lock(void)
{
}

void qr_port_unlock(void)
{
}

unsigned qr_port_irq_lock(void)
{
    return 0;
}

void qr_port_irq_unlock(unsigned key)
{
    (void)key;
}

int main(int argc, char **argv)
{
    size_t heap_bytes = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    void *heap = heap_bytes == 0 ? NULL : malloc(heap_bytes);

    if (heap == NULL) {
        fputs("usage: qrig-agent HEAP_BYTES\n", stderr);
        return 2;
    }
    qr_arena_init(heap, heap_bytes);
    stack_top = (uintptr_t)__builtin_frame_address(0);
    qr_agent_run();
    free(heap);
    return 0;
}
