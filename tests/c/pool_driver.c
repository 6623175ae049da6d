/* Runs the pool on commands from standard input, with a scripted hardware generator. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qrig/entropy.h"
#include "wipe.h"

static int hardware_bits = -1;
static uint8_t hardware_counter;

int __wrap_qr_port_random(uint8_t *buffer, size_t length)
{
    memset(buffer, hardware_counter++, length);
    return hardware_bits;
}

void *__wrap_qr_port_alloc(size_t size)
{
    (void)size;
    abort();
}

int main(void)
{
    static char verb[16], hex[2050];
    static uint8_t bytes[1024];
    long number;

    while (scanf("%15s %ld %2049s", verb, &number, hex) == 3) {
        size_t given = 0, length = strlen(hex) / 2;

        if (strcmp(verb, "hardware") == 0) {
            hardware_bits = (int)number;
        } else if (strcmp(verb, "add") == 0) {
            for (size_t i = 0; i < length; i++) {
                sscanf(hex + 2 * i, "%2hhx", &bytes[i]);
            }
            qr_entropy_add(bytes, length, (size_t)number);
        } else if (strcmp(verb, "get") == 0) {
            given = qr_entropy_get(bytes, (size_t)number) == QR_OK ? (size_t)number : 0;
        } else if (strcmp(verb, "best_effort") == 0) {
            qr_entropy_get_best_effort(bytes, given = (size_t)number);
        } else if (strcmp(verb, "isr") == 0) {
            given = qr_entropy_get_isr(bytes, (size_t)number);
        } else if (strcmp(verb, "top_up") == 0) {
            qr_entropy_top_up();
        }
        printf("%u ", qr_entropy_credit());
        for (size_t i = 0; i < given; i++) {
            printf("%02x", bytes[i]);
        }
        qr_wipe(bytes, sizeof bytes);
        putchar('\n');
        fflush(stdout);
    }
    return 0;
}
