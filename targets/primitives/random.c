/* The seeded generator is SP 800-90A's CTR_DRBG with AES-256 and no derivation function. */
#include "random.h"

#include <stdlib.h>
#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/aes.h>

#include "qrig/entropy.h"

enum { KEY_BYTES = 32, BLOCK_BYTES = 16 };

static bool is_seeded;
static Aes cipher;
static uint8_t counter[BLOCK_BYTES];

static void set_state(const uint8_t state[QR_SEED_BYTES])
{
    if (wc_AesInit(&cipher, NULL, INVALID_DEVID) != 0 ||
        wc_AesSetKey(&cipher, state, KEY_BYTES, NULL, AES_ENCRYPTION) != 0) {
        abort();
    }
    memcpy(counter, state + KEY_BYTES, sizeof counter);
}

static void keystream(uint8_t *out, size_t length)
{
    uint8_t block[BLOCK_BYTES];

    for (size_t done = 0; done < length; done += sizeof block) {
        for (size_t i = sizeof counter; i > 0 && ++counter[i - 1] == 0; i--) {
        }
        if (wc_AesEncryptDirect(&cipher, block, counter) != 0) {
            abort();
        }
        memcpy(out + done, block, length - done < sizeof block ? length - done : sizeof block);
    }
}

static void update(const uint8_t *input)
{
    uint8_t state[QR_SEED_BYTES];

    keystream(state, sizeof state);
    for (size_t i = 0; input != NULL && i < sizeof state; i++) {
        state[i] ^= input[i];
    }
    set_state(state);
}

void qr_random_seed(const uint8_t *seed)
{
    is_seeded = seed != NULL;
    if (is_seeded) {
        set_state((const uint8_t[QR_SEED_BYTES]){0});
        update(seed);
    }
}

bool qr_random_is_seeded(void)
{
    return is_seeded;
}

void qr_random(uint8_t *out, size_t length)
{
    if (is_seeded) {
        keystream(out, length);
        update(NULL);
    } else {
        qr_entropy_get_best_effort(out, length);
    }
}

int qr_wolfssl_random(unsigned char *out, unsigned length)
{
    qr_random(out, length);
    return 0;
}
