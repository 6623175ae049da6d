/* health_driver CLAIM ALARM_BITS prints the cut-offs, then the verdict on each chunk of its input.
 */
#include <stdio.h>
#include <stdlib.h>

#include "../../targets/server/source/health.h"

int main(int argc, char **argv)
{
    uint8_t chunk[QR_CHUNK_BYTES];

    if (argc != 3) {
        return 2;
    }
    qr_health health = {.cutoffs = qr_health_cutoffs(atof(argv[1]), (unsigned)atoi(argv[2]))};
    printf("%u %u %u\n", health.cutoffs.repetition, health.cutoffs.proportion,
           health.cutoffs.frequency);
    while (fread(chunk, sizeof chunk, 1, stdin) == 1) {
        const char *failed = qr_health_test(&health, chunk);
        puts(failed == NULL ? "passed" : failed);
    }
    return 0;
}
