/* The device's one entropy pool. Any thread may call these; only _isr is for interrupts. */
#ifndef QRIG_ENTROPY_H
#define QRIG_ENTROPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "qrig/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Key material. QR_NO_ENTROPY, with the buffer untouched, until 256 bits have been credited. */
QR_MUST_CHECK qr_status qr_entropy_get(uint8_t *out, size_t length);
/* Always answers, for an OS that wants bytes while it boots. Not for keys. */
void qr_entropy_get_best_effort(uint8_t *out, size_t length);
/* Key material from a 64-byte reserve, without hashing or waiting. Returns how many bytes it gave.
 * The other calls restock the reserve once the pool is seeded. */
QR_MUST_CHECK size_t qr_entropy_get_isr(uint8_t *out, size_t length);
/* Mixes data in, and credits at most `bits`, 8 a byte, and 256 in all. */
void qr_entropy_add(const uint8_t *data, size_t length, size_t bits);
/* Mixes in bytes from the hardware generator now. Extraction does so itself when credit is low. */
void qr_entropy_top_up(void);
/* Whether qr_entropy_get would answer. Tries the hardware generator first if it would not. */
bool qr_entropy_is_ready(void);
unsigned qr_entropy_credit(void);

#ifdef __cplusplus
}
#endif

#endif
