#include "reply_check.h"

#include <string.h>

#include "hash.h"

/* Part of a hash, since the reply itself is a secret. */
static uint8_t last_fingerprint[8];

bool qr_reply_is_plausible(const uint8_t *reply, size_t length)
{
    uint8_t hash[QR_HASH_BYTES];
    uint8_t differences = 0;

    for (size_t i = 1; i < length; i++) {
        differences |= reply[i] ^ reply[0];
    }
    qr_hash(NULL, 0, reply, length, hash);
    bool repeated = memcmp(hash, last_fingerprint, sizeof last_fingerprint) == 0;
    memcpy(last_fingerprint, hash, sizeof last_fingerprint);
    return differences != 0 && !repeated;
}
