#include "reply_check.h"

#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/blake2.h>

#include "wipe.h"

/* A short hash, since the reply itself is a secret. */
static uint8_t last_fingerprint[8];

bool qr_reply_is_plausible(const uint8_t *reply, size_t length)
{
    uint8_t fingerprint[sizeof last_fingerprint];
    uint8_t differences = 0;
    Blake2s hash;

    for (size_t i = 1; i < length; i++) {
        differences |= reply[i] ^ reply[0];
    }
    bool hashed = wc_InitBlake2s(&hash, sizeof fingerprint) == 0 &&
                  wc_Blake2sUpdate(&hash, reply, (word32)length) == 0 &&
                  wc_Blake2sFinal(&hash, fingerprint, sizeof fingerprint) == 0;
    qr_wipe(&hash, sizeof hash);
    if (!hashed || memcmp(fingerprint, last_fingerprint, sizeof fingerprint) == 0) {
        return false;
    }
    memcpy(last_fingerprint, fingerprint, sizeof fingerprint);
    return differences != 0;
}
