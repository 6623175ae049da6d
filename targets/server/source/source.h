/* An entropy source that is read, tested and conditioned in the background. Any thread may call
 * these. docs/sources.md describes the tests and the conditioning. */
#ifndef QRIG_SOURCE_H
#define QRIG_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { QR_SOURCE_MOST_BYTES = 65536, QR_MESSAGE_MAX = 256 };
#define QR_DEFAULT_CLAIM 7.0
#define QR_DEFAULT_ALARM_BITS 40u

typedef struct {
    const char *spec;    /* system, device:PATH, quantis:pci:N or quantis:usb:N */
    double claim;        /* min-entropy of a raw byte, 0.5 to 8 bits */
    unsigned alarm_bits; /* a test of a sound source fails once in 2^alarm_bits, 20 to 60 */
    /* Hears of every change of state. May be NULL. */
    void (*log)(const char *message);
} qr_source_config;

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

typedef struct qr_source qr_source;

/* NULL, with the reason, if the settings cannot work. A device that is absent is waited for. */
qr_source *qr_source_open(const qr_source_config *config, char error[QR_MESSAGE_MAX]);
void qr_source_close(qr_source *source);

const char *qr_source_label(const qr_source *source);
bool qr_source_is_quantum(const qr_source *source);
const char *qr_source_state_name(qr_source_state state);
/* Waits up to that long for the start-up test to give its verdict. */
void qr_source_read_status(qr_source *source, unsigned wait_ms, qr_source_status *status);
/* Gives all the bytes or none, and never the same ones again. It waits only for a source that is
 * healthy or starting. */
bool qr_source_take(qr_source *source, uint8_t *out, size_t length, unsigned wait_ms);

/* The kernel's pool, which needs no testing or conditioning of ours. */
bool qr_system_take(uint8_t *out, size_t length);

#endif
