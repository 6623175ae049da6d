/* Prints a fresh key, then opens what arrives on standard input and writes the secret out. */
#include <stdio.h>

#include "agent/seal.c"
#include "glue/small_x25519.c"

void qr_port_stack_bounds(uintptr_t *low, uintptr_t *high)
{
    *high = (uintptr_t)__builtin_frame_address(0);
    *low = *high - 8192;
}

int main(void)
{
    static qr_reply reply;
    static uint8_t buffer[16384];

    if (qr_seal_make_key(NULL, &reply) != QR_OK) {
        return 2;
    }
    printf("%.*s\n", (int)reply.length, reply.text);
    fflush(stdout);
    size_t length = fread(buffer, 1, sizeof buffer, stdin);
    if (!qr_seal_open(QR_SEAL_WIFI_PASSWORD, buffer, &length)) {
        return 1;
    }
    fwrite(buffer, 1, length, stdout);
    return 0;
}
