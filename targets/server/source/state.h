/* What source.c, which serves and supervises, shares with reader.c, which fills the buffer. */
#ifndef QRIG_SOURCE_STATE_H
#define QRIG_SOURCE_STATE_H

#include <pthread.h>

#include "conditioner.h"
#include "raw.h"
#include "repeats.h"

enum { QR_BUFFER_BYTES = 2 * QR_SOURCE_MOST_BYTES, QR_HANG_MS = 2000 };

typedef struct qr_source qr_source;

struct qr_source {
    qr_raw raw;
    qr_conditioner conditioner;
    qr_cutoffs cutoffs;
    void (*log)(const char *message);
    pthread_t supervisor;
    /* Only the current reader uses it, and a reader is replaced only while it calls the device. */
    qr_repeats repeats;

    pthread_mutex_t mutex; /* for everything below */
    pthread_cond_t changed;
    bool is_closed;
    /* A reader that hangs is replaced, and leaves when it wakes to find another number here. */
    unsigned reader_number;
    unsigned readers;       /* threads alive, the replaced ones included */
    uint64_t waiting_since; /* for the device, or zero */
    qr_source_status status;
    /* A stack, since the order does not matter. Bytes are wiped as they leave. */
    uint8_t buffer[QR_BUFFER_BYTES];
};

/* All of these need the mutex. */
void qr_source_set_state(qr_source *source, qr_source_state state, const char *cause);
/* False at the deadline. */
bool qr_source_wait(qr_source *source, uint64_t deadline_ms);
/* Lets the mutex go. The last user of a closed source frees it. */
void qr_source_leave(qr_source *source);

#endif
