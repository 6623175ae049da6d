#include "source.h"

#include <errno.h>
#include <sys/random.h>
#include <unistd.h>

static bool read_system(uint8_t *out, size_t length)
{
    while (length > 0) {
        /* A kernel that is not seeded yet must fail one request, not stall every client. */
        ssize_t got = TEMP_FAILURE_RETRY(getrandom(out, length, GRND_NONBLOCK));
        if (got <= 0) {
            return false;
        }
        out += got;
        length -= (size_t)got;
    }
    return true;
}

const qr_source qr_system_source = {.label = "system", .is_quantum = false, .read = read_system};
