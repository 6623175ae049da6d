#include "system_pool.h"

#include <errno.h>
#include <sys/random.h>

bool qr_system_take(uint8_t *out, size_t length)
{
    while (length > 0) {
        /* A kernel that is not seeded yet must fail one request, not stall every client. */
        ssize_t got = getrandom(out, length, GRND_NONBLOCK);
        if (got < 0 && errno != EINTR) {
            return false;
        }
        if (got > 0) {
            out += got;
            length -= (size_t)got;
        }
    }
    return true;
}
