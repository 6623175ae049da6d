/* When to send again. The wait follows the path, where libcoap's is a fixed second or two. */
#ifndef QRIG_RETRY_H
#define QRIG_RETRY_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t least_ms;
    uint32_t quiet_since_ms; /* the last datagram from the server, or the first of ours */
    uint32_t due_ms;
    unsigned repeats; /* since then */
} qr_retry;

/* Times are on any millisecond clock, and may wrap. Zero for least_ms means the default. */
void qr_retry_start(qr_retry *retry, uint32_t least_ms, uint32_t now_ms);
/* How long the first repeat would wait. */
uint32_t qr_retry_patience_ms(const qr_retry *retry);
/* A datagram came at arrived_ms, and had been dealt with by now_ms. */
void qr_retry_heard(qr_retry *retry, uint32_t arrived_ms, uint32_t now_ms);
/* Zero if it is time to send again. */
uint32_t qr_retry_wait_ms(const qr_retry *retry, uint32_t now_ms);
void qr_retry_repeated(qr_retry *retry, uint32_t now_ms);

#endif
