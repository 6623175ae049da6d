#include "hash.h"

#include <stdlib.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/blake2.h>

#include "wipe.h"

/* wolfSSL leaves its working words behind, in frames below ours. Sanitizers pad those frames. */
#ifdef __SANITIZE_ADDRESS__
enum { DIRTY_STACK_BYTES = 4096 };
#else
enum { DIRTY_STACK_BYTES = 640 };
#endif

__attribute__((noinline, no_sanitize_address)) static void wipe_stack_below(void)
{
    uint8_t frames[DIRTY_STACK_BYTES];

    qr_wipe(frames, sizeof frames);
}

void qr_hash(const uint8_t *key, uint8_t label, const uint8_t *data, size_t length,
             uint8_t out[QR_HASH_BYTES])
{
    Blake2s state;
    int failed = key == NULL ? wc_InitBlake2s(&state, QR_HASH_BYTES)
                             : wc_InitBlake2s_WithKey(&state, QR_HASH_BYTES, key, QR_HASH_BYTES);

    failed |= wc_Blake2sUpdate(&state, &label, 1);
    while (length > 0) {
        word32 step = length < INT32_MAX ? (word32)length : INT32_MAX;
        failed |= wc_Blake2sUpdate(&state, data, step);
        data += step;
        length -= step;
    }
    failed |= wc_Blake2sFinal(&state, out, QR_HASH_BYTES);
    qr_wipe(&state, sizeof state);
    wipe_stack_below();
    /* Only a bad argument fails these calls, and carrying on would hand out stale bytes. */
    if (failed) {
        abort();
    }
}
