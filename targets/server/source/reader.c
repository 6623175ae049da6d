/* The thread that reads the device, and passes on only what has been tested. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reader.h"
#include "monotonic.h"
#include "wipe.h"

/* The standard's start-up test needs 1,024 samples. These are tested and thrown away. */
enum { START_UP_CHUNKS = 4 };
/* With the buffer full, a chunk is still tested this often, so that the state stays true. */
enum { IDLE_MS = 250 };
enum { FIRST_PAUSE_MS = 100, LONGEST_PAUSE_MS = 2000, FAILURES_BEFORE_REOPENING = 8 };

typedef struct {
    qr_source *source;
    unsigned number;
    qr_raw_handle handle;
    qr_health health;
    bool has_just_opened;
    unsigned chunks_passed; /* in a row */
    unsigned pause_ms;
    char cause[QR_MESSAGE_MAX];
    uint8_t chunk[QR_CHUNK_BYTES], fresh[QR_CHUNK_BYTES];
    /* A fault can begin too late in a chunk to be seen there, so each waits for the next to pass.
     */
    uint8_t held[QR_CHUNK_BYTES];
    size_t held_length;
} reader;

/* The functions here run with the mutex held, and let it go only for slow work. */
static bool is_wanted(const reader *self)
{
    return !self->source->is_closed && self->source->reader_number == self->number;
}

static void begin_device_call(reader *self)
{
    if (is_wanted(self)) {
        self->source->waiting_since = qr_now_ms();
    }
    pthread_mutex_unlock(&self->source->mutex);
}

static void end_device_call(reader *self)
{
    pthread_mutex_lock(&self->source->mutex);
    if (is_wanted(self)) {
        self->source->waiting_since = 0;
    }
}

static void rest(reader *self, unsigned milliseconds)
{
    uint64_t deadline = qr_now_ms() + milliseconds;

    while (is_wanted(self) && qr_source_wait(self->source, deadline)) {
    }
}

static void fail(reader *self, qr_source_state state)
{
    qr_wipe(self->held, sizeof self->held);
    self->held_length = self->chunks_passed = self->health.run = 0;
    if (is_wanted(self)) {
        qr_source_set_state(self->source, state, self->cause);
    }
}

static void back_off(reader *self)
{
    rest(self, self->pause_ms);
    self->pause_ms = 2 * self->pause_ms < LONGEST_PAUSE_MS ? 2 * self->pause_ms : LONGEST_PAUSE_MS;
}

static qr_source_state read_chunk(reader *self)
{
    qr_raw *raw = &self->source->raw;
    uint64_t last_progress = qr_now_ms();

    for (size_t filled = 0; filled < QR_CHUNK_BYTES;) {
        begin_device_call(self);
        ssize_t count = raw->driver->read(raw, &self->handle, self->chunk + filled,
                                          QR_CHUNK_BYTES - filled, self->cause);
        end_device_call(self);
        if (count < 0 || !is_wanted(self)) {
            return count == QR_RAW_ENDED ? QR_SOURCE_ENDED : QR_SOURCE_UNREADABLE;
        }
        if (count > 0) {
            filled += (size_t)count;
            self->source->status.raw_bytes += (size_t)count;
            last_progress = qr_now_ms();
        } else if (qr_now_ms() - last_progress > QR_HANG_MS) {
            snprintf(self->cause, sizeof self->cause, "the device gives no bytes");
            return QR_SOURCE_HUNG;
        } else {
            rest(self, 1);
        }
    }
    return QR_SOURCE_HEALTHY;
}

static void deliver_held(reader *self)
{
    qr_source *source = self->source;
    uint64_t deadline = qr_now_ms() + IDLE_MS;
    size_t *buffered = &source->status.buffered_bytes;

    qr_source_set_state(source, QR_SOURCE_HEALTHY, "");
    self->pause_ms = FIRST_PAUSE_MS;
    while (is_wanted(self) && *buffered + self->held_length > sizeof source->buffer) {
        if (self->handle.is_finite) {
            deadline = qr_now_ms() + IDLE_MS;
        }
        if (!qr_source_wait(source, deadline) && !self->handle.is_finite) {
            return;
        }
    }
    if (is_wanted(self)) {
        memcpy(source->buffer + *buffered, self->held, self->held_length);
        *buffered += self->held_length;
        pthread_cond_broadcast(&source->changed);
    }
}

static bool test_and_pass_on(reader *self)
{
    qr_source *source = self->source;

    pthread_mutex_unlock(&source->mutex);
    const char *failed = qr_health_test(&self->health, self->chunk);
    if (failed == NULL && !qr_repeats_admit(&source->repeats, &source->conditioner, self->chunk,
                                            self->has_just_opened)) {
        failed = "repeated block";
    }
    size_t length = failed ? 0 : qr_condition(&source->conditioner, self->chunk, self->fresh);
    pthread_mutex_lock(&source->mutex);

    self->has_just_opened = false;
    if (failed != NULL) {
        snprintf(self->cause, sizeof self->cause, "the %s test failed", failed);
        return false;
    }
    if (self->held_length > 0 && is_wanted(self)) {
        deliver_held(self);
    }
    if (self->chunks_passed < START_UP_CHUNKS) {
        self->chunks_passed++;
    } else {
        memcpy(self->held, self->fresh, length);
        self->held_length = length;
    }
    return true;
}

static void read_until_reopening(reader *self)
{
    unsigned failures = 0;

    self->has_just_opened = true;
    while (is_wanted(self) && failures < FAILURES_BEFORE_REOPENING) {
        qr_source_state state = read_chunk(self);

        if (state != QR_SOURCE_HEALTHY) {
            fail(self, state);
            return;
        }
        if (!test_and_pass_on(self)) {
            fail(self, QR_SOURCE_UNHEALTHY);
            /* A file gets no better with time. */
            if (!self->handle.is_finite) {
                failures++;
                back_off(self);
            }
        }
    }
}

static void *run(void *argument)
{
    reader *self = argument;
    qr_source *source = self->source;
    qr_raw *raw = &source->raw;

    pthread_mutex_lock(&source->mutex);
    while (is_wanted(self)) {
        begin_device_call(self);
        bool is_open = raw->driver->open(raw, &self->handle, self->cause);
        end_device_call(self);
        if (is_open) {
            read_until_reopening(self);
            begin_device_call(self);
            raw->driver->close(raw, &self->handle);
            end_device_call(self);
        } else {
            fail(self, QR_SOURCE_UNREADABLE);
        }
        back_off(self);
    }
    qr_wipe(self, sizeof *self);
    free(self);
    source->readers--;
    qr_source_leave(source);
    return NULL;
}

bool qr_reader_start(qr_source *source)
{
    reader *self = calloc(1, sizeof *self);
    pthread_t thread;

    if (self == NULL) {
        return false;
    }
    self->source = source;
    self->number = source->reader_number;
    self->health.cutoffs = source->cutoffs;
    self->pause_ms = FIRST_PAUSE_MS;
    if (pthread_create(&thread, NULL, run, self) != 0) {
        free(self);
        return false;
    }
    pthread_detach(thread);
    source->readers++;
    return true;
}
