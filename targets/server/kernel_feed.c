#include "kernel_feed.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wipe.h"

/* Twice what the kernel's pool holds. */
enum { FEED_BYTES = 64, WAIT_MS = 1000 };

static int pool = -1;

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

static void feed(qr_service *service)
{
    uint8_t bytes[FEED_BYTES];

    if (qr_source_take(service->source, bytes, sizeof bytes, WAIT_MS) &&
        write(pool, bytes, sizeof bytes) == sizeof bytes) {
        service->fed_bytes += sizeof bytes;
    } else {
        service->missed_feeds++;
    }
    qr_wipe(bytes, sizeof bytes);
}

void qr_kernel_feed_until(qr_service *service, const sigset_t *signals)
{
    const struct timespec interval = {.tv_sec = service->options->feed_seconds};

    do {
        if (pool >= 0) {
            feed(service);
        }
    } while (sigtimedwait(signals, NULL, pool >= 0 ? &interval : NULL) < 0);
}
