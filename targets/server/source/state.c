#include "state.h"

#include <stdio.h>
#include <sys/mman.h>

#include "monotonic.h"
#include "wipe.h"

void qr_source_set_state(qr_source *source, qr_source_state state, const char *cause)
{
    qr_source_status *status = &source->status;
    char message[QR_MESSAGE_MAX + 64];

    /* What came before a fault is suspect too. The end of a file says nothing against it. */
    if (state != QR_SOURCE_HEALTHY && state != QR_SOURCE_ENDED) {
        qr_wipe(source->buffer, status->buffered_bytes);
        status->buffered_bytes = 0;
    }
    snprintf(status->cause, sizeof status->cause, "%s", cause);
    if (state != status->state) {
        status->state = state;
        status->failures[state]++;
        pthread_cond_broadcast(&source->changed);
        if (source->log != NULL) {
            snprintf(message, sizeof message, "the source is %s%s%s", qr_source_state_name(state),
                     cause[0] ? ": " : "", cause);
            source->log(message);
        }
    }
}

bool qr_source_wait(qr_source *source, uint64_t deadline_ms)
{
    struct timespec until = {(time_t)(deadline_ms / 1000), (long)(deadline_ms % 1000) * 1000000};

    return qr_now_ms() < deadline_ms &&
           pthread_cond_clockwait(&source->changed, &source->mutex, CLOCK_MONOTONIC, &until) == 0;
}

void qr_source_leave(qr_source *source)
{
    bool is_last = source->is_closed && source->readers == 0;

    pthread_cond_broadcast(&source->changed);
    pthread_mutex_unlock(&source->mutex);
    if (is_last) {
        qr_file_release(&source->raw);
        munmap(source, sizeof *source);
    }
}
