/* How a source is doing. */
#ifndef QRIG_SOURCE_STATUS_H
#define QRIG_SOURCE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { QR_SOURCE_MOST_BYTES = 65536, QR_MESSAGE_MAX = 256 };

typedef enum {
    QR_SOURCE_HEALTHY,
    QR_SOURCE_STARTING,
    QR_SOURCE_UNREADABLE,
    QR_SOURCE_HUNG,
    QR_SOURCE_ENDED,
    QR_SOURCE_UNHEALTHY,
    QR_SOURCE_STATES
} qr_source_state;

typedef struct {
    qr_source_state state;
    char cause[QR_MESSAGE_MAX]; /* empty while it is healthy */
    uint64_t raw_bytes;         /* read from the device */
    uint64_t given_bytes;
    size_t buffered_bytes;
    uint64_t failures[QR_SOURCE_STATES];
} qr_source_status;

const char *qr_source_state_name(qr_source_state state);

#endif
