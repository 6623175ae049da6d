/* Prints + for each chunk of its input that is new, and - for each that repeats. A chunk whose
 * number is an argument is the first since an opening. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>

#include "../../targets/server/source/repeats.c"

/* FNV-1a, which spares this program wolfSSL. The server's tests use the real one. */
uint64_t qr_fingerprint(const qr_conditioner *conditioner,
                        const uint8_t bytes[QR_FINGERPRINTED_BYTES])
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    (void)conditioner;

    for (size_t i = 0; i < QR_FINGERPRINTED_BYTES; i++) {
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    }
    return hash | 1;
}

int main(int argc, char **argv)
{
    static qr_repeats repeats;
    uint8_t chunk[QR_CHUNK_BYTES];

    for (long number = 0; fread(chunk, sizeof chunk, 1, stdin) == 1; number++) {
        bool is_first = false;

        for (int i = 1; i < argc; i++) {
            is_first |= atol(argv[i]) == number;
        }
        putchar(qr_repeats_admit(&repeats, NULL, chunk, is_first) ? '+' : '-');
    }
    return 0;
}
