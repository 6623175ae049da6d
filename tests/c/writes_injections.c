/* An agent that appends what a refill injects to the file that INJECTIONS names. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void __real_qr_entropy_add(const uint8_t *data, size_t length, size_t bits);

void __wrap_qr_entropy_add(const uint8_t *data, size_t length, size_t bits)
{
    FILE *file = fopen(getenv("INJECTIONS"), "ab");

    fwrite(data, 1, length, file);
    fclose(file);
    __real_qr_entropy_add(data, length, bits);
}
