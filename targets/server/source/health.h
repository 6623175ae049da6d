/* The continuous health tests of NIST SP 800-90B, section 4.4, on bytes, and one of our own. */
#ifndef QRIG_HEALTH_H
#define QRIG_HEALTH_H

#include <stddef.h>
#include <stdint.h>

enum { QR_CHUNK_BYTES = 4096, QR_PROPORTION_WINDOW = 512 };

/* A count that reaches its cut-off fails. */
typedef struct {
    unsigned repetition; /* equal bytes in a row */
    unsigned proportion; /* of a window's first byte, in that window */
    unsigned frequency;  /* of any byte, in a chunk */
} qr_cutoffs;

typedef struct {
    qr_cutoffs cutoffs;
    uint8_t last;
    unsigned run;
} qr_health;

qr_cutoffs qr_health_cutoffs(double claim, unsigned alarm_bits);
/* NULL if the chunk passes, or else the name of the test that it failed. */
const char *qr_health_test(qr_health *health, const uint8_t chunk[QR_CHUNK_BYTES]);

#endif
