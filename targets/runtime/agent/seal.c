#include "seal.h"

#include <string.h>

#include "glue/small_x25519.h"
#include "hash.h"
#include "qrig/entropy.h"
#include "qrig/port.h"
#include "stack.h"
#include "wipe.h"

enum { KEY_BYTES = QR_X25519_BYTES, STREAM_LABEL = 1, TAG_LABEL = 2 };
_Static_assert(QR_SEAL_OVERHEAD == KEY_BYTES + QR_HASH_BYTES, "A public key and a tag");

static struct {
    uint8_t private_key[KEY_BYTES], public_key[KEY_BYTES];
    bool is_unspent;
} own;

/* wolfSSL's ladder leaves its working values on the stack. */
static void cover_stack(void)
{
    uintptr_t low, high;

    qr_port_stack_bounds(&low, &high);
    qr_stack_paint(low);
}

qr_status qr_seal_make_key(const qr_command *command, qr_reply *reply)
{
    static const uint8_t base_point[KEY_BYTES] = {9};
    qr_status status = qr_entropy_get(own.private_key, KEY_BYTES);
    (void)command;

    own.is_unspent = status == QR_OK;
    if (own.is_unspent) {
        qr_small_x25519(own.public_key, own.private_key, base_point);
        cover_stack();
        qr_reply_bytes(reply, "key", own.public_key, KEY_BYTES);
    }
    return status;
}

static void derive(qr_seal_purpose purpose, const uint8_t *sender, uint8_t key[QR_HASH_BYTES])
{
    uint8_t input[3][KEY_BYTES];

    qr_small_x25519(input[0], own.private_key, sender);
    memcpy(input[1], own.public_key, KEY_BYTES);
    memcpy(input[2], sender, KEY_BYTES);
    qr_hash(NULL, (uint8_t)purpose, (const uint8_t *)input, sizeof input, key);
    qr_wipe(input, sizeof input);
    cover_stack();
}

/* The tag follows the ciphertext. It is compared in constant time. */
static bool is_intact(const uint8_t *key, const uint8_t *ciphertext, size_t length)
{
    uint8_t tag[QR_HASH_BYTES], difference = 0;

    qr_hash(key, TAG_LABEL, ciphertext, length, tag);
    for (size_t i = 0; i < sizeof tag; i++) {
        difference |= tag[i] ^ ciphertext[length + i];
    }
    return difference == 0;
}

/* `out` may lie before the ciphertext in the same buffer. */
static void decrypt(const uint8_t *key, const uint8_t *ciphertext, size_t length, uint8_t *out)
{
    uint8_t stream[QR_HASH_BYTES];

    for (size_t i = 0; i < length; i++) {
        if (i % sizeof stream == 0) {
            /* hash.c compiles only where this is little-endian. */
            uint32_t block = (uint32_t)(i / sizeof stream);
            qr_hash(key, STREAM_LABEL, (const uint8_t *)&block, sizeof block, stream);
        }
        out[i] = ciphertext[i] ^ stream[i % sizeof stream];
    }
    qr_wipe(stream, sizeof stream);
}

bool qr_seal_open(qr_seal_purpose purpose, uint8_t *sealed, size_t *length)
{
    uint8_t key[QR_HASH_BYTES];
    bool opens = own.is_unspent && *length >= QR_SEAL_OVERHEAD;

    if (opens) {
        derive(purpose, sealed, key);
        opens = is_intact(key, sealed + KEY_BYTES, *length - QR_SEAL_OVERHEAD);
    }
    if (opens) {
        *length -= QR_SEAL_OVERHEAD;
        decrypt(key, sealed + KEY_BYTES, *length, sealed);
    }
    qr_wipe(key, sizeof key);
    qr_wipe(&own, sizeof own);
    return opens;
}
