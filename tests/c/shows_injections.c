/* An agent that writes what it adds to the pool, and the credit claimed, to $INJECTIONS. */
#include <stdio.h>
#include <stdlib.h>

#include "qrig/entropy.h"

void __real_qr_entropy_add(const uint8_t *data, size_t length, size_t bits);

void __wrap_qr_entropy_add(const uint8_t *data, size_t length, size_t bits)
{
    FILE *file = fopen(getenv("INJECTIONS"), "w");

    for (size_t i = 0; i < length; i++) {
        fprintf(file, "%02x", data[i]);
    }
    fprintf(file, " %zu", bits);
    fclose(file);
    __real_qr_entropy_add(data, length, bits);
}
