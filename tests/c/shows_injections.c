/* An agent that writes to $INJECTIONS what it adds to the pool, the credit that it claims, and how
 * many copies the fetch left below it on the stack, before later calls happen to overwrite them. */
#include <stdio.h>
#include <stdlib.h>

#include "qrig/entropy.h"
#include "qrig/port.h"

void __real_qr_entropy_add(const uint8_t *data, size_t length, size_t bits);

__attribute__((noinline, no_sanitize("address", "undefined"))) static int
copies_on_stack(const uint8_t *data, size_t length)
{
    uintptr_t low, high;
    int copies = 0;

    qr_port_stack_bounds(&low, &high);
    for (; low + length < (uintptr_t)__builtin_frame_address(0); low++) {
        size_t same = 0;
        while (same < length && ((volatile uint8_t *)low)[same] == data[same]) {
            same++;
        }
        copies += same == length;
    }
    return copies;
}

void __wrap_qr_entropy_add(const uint8_t *data, size_t length, size_t bits)
{
    int copies = copies_on_stack(data, length);
    FILE *file = fopen(getenv("INJECTIONS"), "w");

    for (size_t i = 0; i < length; i++) {
        fprintf(file, "%02x", data[i]);
    }
    fprintf(file, " %zu %d", bits, copies);
    fclose(file);
    __real_qr_entropy_add(data, length, bits);
}
