/* An entropy source that is read, tested and conditioned in the background. Any thread may call
 * these. docs/sources.md describes the tests and the conditioning. */
#ifndef QRIG_SOURCE_H
#define QRIG_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "status.h"
#include "system_pool.h"

#define QR_DEFAULT_CLAIM 7.0
#define QR_DEFAULT_ALARM_BITS 40u

typedef struct {
    const char *spec;    /* system, device:PATH, quantis:pci:N or quantis:usb:N */
    double claim;        /* min-entropy of a raw byte, 0.5 to 8 bits */
    unsigned alarm_bits; /* a test of a sound source fails once in 2^alarm_bits, 20 to 60 */
    /* Hears of every change of state. May be NULL. */
    void (*log)(const char *message);
} qr_source_config;

typedef struct qr_source qr_source;

/* NULL, with the reason, if the settings cannot work. A device that is absent is waited for. */
qr_source *qr_source_open(const qr_source_config *config, char error[QR_MESSAGE_MAX]);
void qr_source_close(qr_source *source);

const char *qr_source_label(const qr_source *source);
bool qr_source_is_quantum(const qr_source *source);
/* Waits up to that long for the start-up test to give its verdict. */
void qr_source_read_status(qr_source *source, unsigned wait_ms, qr_source_status *status);
/* Gives all the bytes or none, and never the same ones again. It waits only for a source that is
 * healthy or starting. */
bool qr_source_take(qr_source *source, uint8_t *out, size_t length, unsigned wait_ms);

#endif
