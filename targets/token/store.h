/* What the token keeps. Every change takes effect with one write, that of the state.
 *
 * An object is spread over the records of one of its two banks. A new one goes into the other bank,
 * which the state does not name yet. */
#ifndef QRIG_STORE_H
#define QRIG_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "apdu.h"

enum { QR_TOKEN_FORMAT = 1, QR_STORAGE_KEY_BYTES = 32, QR_TAG_BYTES = 16, QR_HASH_BYTES = 32 };

typedef enum { QR_OWNER, QR_ADMIN, QR_ROLE_COUNT } qr_role;
typedef enum { QR_KEY_PAIR, QR_CERTIFICATE, QR_OBJECT_COUNT } qr_object;

/* These are stored as they are, so they hold only bytes. Numbers are big-endian. */
typedef struct {
    uint8_t tries, iterations[4], salt[16];
    uint8_t wrapped[QR_STORAGE_KEY_BYTES], tag[QR_TAG_BYTES];
} qr_lock;

typedef struct {
    uint8_t bank, length[2], hash[QR_HASH_BYTES];
} qr_place;

typedef struct {
    uint8_t format, algorithm;
    qr_lock locks[QR_ROLE_COUNT];
    qr_place places[QR_OBJECT_COUNT];
    uint8_t hash[QR_HASH_BYTES]; /* so that damage is not taken for a wrong PIN */
} qr_state;

/* QR_SW_NOT_NOW if the token is blank. Unless it succeeds, the state is all zero. */
qr_status_word qr_store_read_state(qr_state *state);
qr_status_word qr_store_write_state(qr_state *state);
/* Whether a later version wrote it. */
bool qr_store_is_newer(void);

bool qr_store_holds(const qr_state *state, qr_object object);
/* `out` has room for QR_OBJECT_MAX bytes. */
qr_status_word qr_store_read(const qr_state *state, qr_object object, uint8_t *out, size_t *length);
/* Writes the state too, with the caller's other changes. */
qr_status_word qr_store_replace(qr_state *state, qr_object object, const uint8_t *data,
                                size_t length);
qr_status_word qr_store_erase(void);

#endif
