#include "source.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "monotonic.h"
#include "reader.h"
#include "wipe.h"

/* Each reader that never returns keeps a thread. */
enum { MOST_READERS = 16, WATCH_MS = 200, CLOSE_MS = 500 };

static void *supervise(void *argument)
{
    qr_source *source = argument;
    bool needs_reader = false;

    pthread_mutex_lock(&source->mutex);
    while (!source->is_closed) {
        if (source->waiting_since != 0 && qr_now_ms() - source->waiting_since > QR_HANG_MS) {
            qr_source_set_state(source, QR_SOURCE_HUNG, "a call to the device has not returned");
            source->waiting_since = 0;
            source->reader_number++;
            needs_reader = true;
        }
        if (needs_reader && source->readers < MOST_READERS) {
            needs_reader = !qr_reader_start(source);
        }
        /* A sleep of its own, or every request would wake it. */
        pthread_mutex_unlock(&source->mutex);
        nanosleep(&(struct timespec){.tv_nsec = WATCH_MS * 1000000L}, NULL);
        pthread_mutex_lock(&source->mutex);
    }
    pthread_mutex_unlock(&source->mutex);
    return NULL;
}

static bool start_threads(qr_source *source)
{
    sigset_t all, before;

    /* The program's signals are for its own threads. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_mutex_lock(&source->mutex);
    bool started = qr_reader_start(source) &&
                   pthread_create(&source->supervisor, NULL, supervise, source) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    source->is_closed = !started;
    qr_source_leave(source);
    return started;
}

static qr_source *allocate(void)
{
    qr_source *source =
        mmap(NULL, sizeof *source, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (source == MAP_FAILED) {
        return NULL;
    }
    /* Waiting bytes stay out of core dumps and child processes, and out of swap if we may. */
    madvise(source, sizeof *source, MADV_DONTDUMP);
    madvise(source, sizeof *source, MADV_WIPEONFORK);
    mlock(source, sizeof *source);
    pthread_mutex_init(&source->mutex, NULL);
    pthread_cond_init(&source->changed, NULL);
    return source;
}

qr_source *qr_source_open(const qr_source_config *config, char error[QR_MESSAGE_MAX])
{
    if (!(config->claim >= 0.5 && config->claim <= 8) || config->alarm_bits < 20 ||
        config->alarm_bits > 60) {
        snprintf(error, QR_MESSAGE_MAX, "the claim must be 0.5 to 8, and alarm bits 20 to 60");
        return NULL;
    }
    qr_source *source = allocate();
    snprintf(error, QR_MESSAGE_MAX, "no memory, thread or system entropy to start the source with");
    if (source == NULL) {
        return NULL;
    }
    if (!qr_raw_prepare(&source->raw, config->spec, error) ||
        !qr_conditioner_init(&source->conditioner, config->claim)) {
        munmap(source, sizeof *source);
        return NULL;
    }
    if (source->raw.driver == NULL) {
        return source;
    }
    source->raw.is_credited = true;
    source->log = config->log;
    source->cutoffs = qr_health_cutoffs(config->claim, config->alarm_bits);
    source->status.state = QR_SOURCE_STARTING;
    return start_threads(source) ? source : NULL;
}

void qr_source_close(qr_source *source)
{
    uint64_t deadline = qr_now_ms() + CLOSE_MS;

    pthread_mutex_lock(&source->mutex);
    source->is_closed = true;
    source->readers++; /* so that nobody frees it under us */
    qr_wipe(source->buffer, sizeof source->buffer);
    pthread_cond_broadcast(&source->changed);
    while (source->readers > 1 && qr_source_wait(source, deadline)) {
    }
    if (source->raw.driver != NULL) {
        pthread_mutex_unlock(&source->mutex);
        pthread_join(source->supervisor, NULL);
        pthread_mutex_lock(&source->mutex);
    }
    source->readers--;
    qr_source_leave(source);
}

const char *qr_source_label(const qr_source *source)
{
    return source->raw.label;
}

bool qr_source_is_quantum(const qr_source *source)
{
    return source->raw.is_quantum;
}

void qr_source_read_status(qr_source *source, unsigned wait_ms, qr_source_status *status)
{
    uint64_t deadline = qr_now_ms() + wait_ms;

    pthread_mutex_lock(&source->mutex);
    while (source->status.state == QR_SOURCE_STARTING && qr_source_wait(source, deadline)) {
    }
    *status = source->status;
    pthread_mutex_unlock(&source->mutex);
}

bool qr_source_take(qr_source *source, uint8_t *out, size_t length, unsigned wait_ms)
{
    qr_source_status *status = &source->status;
    uint64_t deadline = qr_now_ms() + wait_ms;

    if (source->raw.driver == NULL) {
        return qr_system_take(out, length);
    }
    pthread_mutex_lock(&source->mutex);
    while (status->buffered_bytes < length &&
           (status->state == QR_SOURCE_HEALTHY || status->state == QR_SOURCE_STARTING) &&
           qr_source_wait(source, deadline)) {
    }
    bool is_there = status->buffered_bytes >= length;
    if (is_there) {
        status->buffered_bytes -= length;
        status->given_bytes += length;
        memcpy(out, source->buffer + status->buffered_bytes, length);
        qr_wipe(source->buffer + status->buffered_bytes, length);
        pthread_cond_broadcast(&source->changed);
    }
    pthread_mutex_unlock(&source->mutex);
    return is_there;
}
