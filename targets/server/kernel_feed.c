#include "kernel_feed.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "monotonic.h"
#include "wipe.h"

/* Twice what the kernel's pool holds. */
enum { FEED_BYTES = 64, WAIT_MS = 1000 };

static int pool = -1;
static uint64_t due_ms;

bool qr_kernel_feed_open(const qr_options *options)
{
    const char *named = secure_getenv("QRIG_RANDOM_DEVICE");
    const char *path = named != NULL && named[0] != '\0' ? named : "/dev/urandom";

    /* The kernel gains nothing from its own bytes. */
    if (options->feed_seconds == 0 || strcmp(options->source.spec, "system") == 0) {
        return true;
    }
    /* A plain write mixes as RNDADDENTROPY does, and needs no privilege. Credit would count only
     * before the kernel is seeded, and the source does not start before that. */
    if ((pool = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) < 0) {
        fprintf(stderr, "cannot open %s to feed the kernel: %m\n", path);
    }
    return pool >= 0;
}

void qr_kernel_feed_if_due(qr_service *service)
{
    uint8_t bytes[FEED_BYTES];

    if (pool < 0 || qr_now_ms() < due_ms) {
        return;
    }
    due_ms = qr_now_ms() + 1000 * (uint64_t)service->options->feed_seconds;
    if (qr_source_take(service->source, bytes, sizeof bytes, WAIT_MS) &&
        write(pool, bytes, sizeof bytes) == sizeof bytes) {
        service->fed_bytes += sizeof bytes;
    } else {
        service->missed_feeds++;
    }
    qr_wipe(bytes, sizeof bytes);
}
