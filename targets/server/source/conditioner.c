#include "conditioner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wolfssl/wolfcrypt/settings.h>
#include <wolfssl/wolfcrypt/sha512.h>

#include "system_pool.h"
#include "wipe.h"

/* NIST SP 800-90C counts an output as full entropy once its input has this many bits more. */
enum { SPARE_BITS = 64, DIGEST_BYTES = WC_SHA512_DIGEST_SIZE };

bool qr_conditioner_init(qr_conditioner *conditioner, double claim)
{
    conditioner->input_bytes = (size_t)ceil((8 * DIGEST_BYTES + SPARE_BITS) / claim);
    conditioner->digests = 0;
    return qr_system_take(conditioner->salt, sizeof conditioner->salt);
}

static void digest(const qr_conditioner *conditioner, uint64_t number, const uint8_t *input,
                   size_t length, uint8_t out[DIGEST_BYTES])
{
    wc_Sha512 state;

    /* Only a bad argument fails these, and carrying on would hand out stale bytes. */
    if (wc_InitSha512(&state) != 0 ||
        wc_Sha512Update(&state, conditioner->salt, sizeof conditioner->salt) != 0 ||
        wc_Sha512Update(&state, (const uint8_t *)&number, sizeof number) != 0 ||
        wc_Sha512Update(&state, input, (word32)length) != 0 || wc_Sha512Final(&state, out) != 0) {
        abort();
    }
    wc_Sha512Free(&state);
}

size_t qr_condition(qr_conditioner *conditioner, const uint8_t chunk[QR_CHUNK_BYTES],
                    uint8_t out[QR_CHUNK_BYTES])
{
    size_t step = conditioner->input_bytes, count = QR_CHUNK_BYTES / step;
    uint64_t first = atomic_fetch_add(&conditioner->digests, count) + 1;

    for (size_t i = 0; i < count; i++) {
        digest(conditioner, first + i, chunk + i * step, step, out + i * DIGEST_BYTES);
    }
    return count * DIGEST_BYTES;
}

uint64_t qr_fingerprint(const qr_conditioner *conditioner,
                        const uint8_t bytes[QR_FINGERPRINTED_BYTES])
{
    uint8_t out[DIGEST_BYTES];
    uint64_t fingerprint;

    /* No output has the number zero. */
    digest(conditioner, 0, bytes, QR_FINGERPRINTED_BYTES, out);
    memcpy(&fingerprint, out, sizeof fingerprint);
    qr_wipe(out, sizeof out);
    return fingerprint | UINT64_C(1) << 63;
}
