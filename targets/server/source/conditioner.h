/* SHA-512, a vetted conditioning function of NIST SP 800-90B, section 3.1.5.1.1. */
#ifndef QRIG_CONDITIONER_H
#define QRIG_CONDITIONER_H

#include <stdatomic.h>
#include <stdbool.h>

#include "health.h"

/* Enough that two stretches of even the weakest source differ. */
enum { QR_FINGERPRINTED_BYTES = 256 };

typedef struct {
    size_t input_bytes; /* for each digest */
    /* These earn no credit. They keep two processes that read the same bytes from serving the same.
     */
    uint8_t salt[16];
    _Atomic uint64_t digests;
} qr_conditioner;

bool qr_conditioner_init(qr_conditioner *conditioner, double claim);
/* Returns how many bytes it wrote: always fewer than the chunk was credited with. */
size_t qr_condition(qr_conditioner *conditioner, const uint8_t chunk[QR_CHUNK_BYTES],
                    uint8_t out[QR_CHUNK_BYTES]);
/* Recognises bytes without revealing them. Never zero. */
uint64_t qr_fingerprint(const qr_conditioner *conditioner,
                        const uint8_t bytes[QR_FINGERPRINTED_BYTES]);

#endif
