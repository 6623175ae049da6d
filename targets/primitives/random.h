/* The random bytes that operations draw. These keys protect nothing, so no credit is needed. */
#ifndef QRIG_PRIMITIVES_RANDOM_H
#define QRIG_PRIMITIVES_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { QR_SEED_BYTES = 48 };

/* From the pool, or after a seed from the generator of NIST's known answers. NULL unseeds it. */
void qr_random_seed(const uint8_t *seed);
bool qr_random_is_seeded(void);
void qr_random(uint8_t *out, size_t length);

#endif
