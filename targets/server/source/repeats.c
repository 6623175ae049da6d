#include "repeats.h"

#include <string.h>

enum { WINDOW = QR_FINGERPRINTED_BYTES, SPACING = QR_CHUNK_BYTES / QR_MARKS_PER_CHUNK };
/* So a chunk that is all repeat holds a whole mark, and fails while the chunk in which the repeat
 * began is still held back. */
_Static_assert(SPACING + 2 * WINDOW <= QR_CHUNK_BYTES, "A mark in any stretch of a chunk's length");

#define MULTIPLIER UINT32_C(0x9e3779b5)

/* The high bits of a product are the well mixed ones. */
static size_t bucket_of(uint32_t hash)
{
    return hash / (UINT32_MAX / QR_MARK_BUCKETS + 1);
}

static uint64_t bit_of(uint32_t hash)
{
    return UINT64_C(1) << (hash / (UINT32_MAX / QR_MARK_BUCKETS / 64 + 1) % 64);
}

static uint32_t hash_of(const uint8_t *window)
{
    uint32_t hash = 0;

    for (size_t i = 0; i < WINDOW; i++) {
        hash = (hash + window[i]) * MULTIPLIER;
    }
    return hash;
}

static bool is_marked(const qr_repeats *repeats, const qr_conditioner *conditioner,
                      const uint8_t *window, uint32_t hash)
{
    for (size_t at = repeats->first[bucket_of(hash)]; at != 0; at = repeats->marks[at].next) {
        if (repeats->marks[at].hash == hash &&
            repeats->marks[at].fingerprint == qr_fingerprint(conditioner, window)) {
            return true;
        }
    }
    return false;
}

static bool holds_a_mark(const qr_repeats *repeats, const qr_conditioner *conditioner,
                         const uint8_t *chunk)
{
    uint32_t hash = hash_of(chunk), oldest_weight = 1;

    for (size_t i = 0; i < WINDOW; i++) {
        oldest_weight *= MULTIPLIER;
    }
    for (const uint8_t *window = chunk;; window++) {
        if ((repeats->summaries[bucket_of(hash)] & bit_of(hash)) != 0 &&
            is_marked(repeats, conditioner, window, hash)) {
            return true;
        }
        if (window + WINDOW == chunk + QR_CHUNK_BYTES) {
            return false;
        }
        hash = (hash + (window[WINDOW] - window[0] * oldest_weight)) * MULTIPLIER;
    }
}

static void unlink_mark(qr_repeats *repeats, size_t place)
{
    size_t bucket = bucket_of(repeats->marks[place].hash);

    repeats->summaries[bucket] = 0;
    for (uint16_t *link = &repeats->first[bucket]; *link != 0;) {
        qr_mark *mark = &repeats->marks[*link];

        if (*link == place) {
            *link = mark->next;
        } else {
            repeats->summaries[bucket] |= bit_of(mark->hash);
            link = &mark->next;
        }
    }
}

static void remember(qr_repeats *repeats, const qr_conditioner *conditioner, const uint8_t *window,
                     size_t place)
{
    uint32_t hash = hash_of(window);
    size_t bucket = bucket_of(hash);

    if (repeats->marks[place].fingerprint != 0) {
        unlink_mark(repeats, place);
    }
    repeats->marks[place] =
        (qr_mark){qr_fingerprint(conditioner, window), hash, repeats->first[bucket]};
    repeats->first[bucket] = (uint16_t)place;
    repeats->summaries[bucket] |= bit_of(hash);
}

bool qr_repeats_admit(qr_repeats *repeats, const qr_conditioner *conditioner,
                      const uint8_t chunk[QR_CHUNK_BYTES], bool is_first_since_opening)
{
    /* A short loop may have left no mark, since each of its chunks fails here. */
    if (memmem(chunk + 1, QR_CHUNK_BYTES - 1, chunk, WINDOW) != NULL ||
        holds_a_mark(repeats, conditioner, chunk)) {
        return false;
    }
    size_t place = 1 + QR_MARKS_PER_CHUNK * (size_t)(repeats->chunks++ % QR_CHUNKS_REMEMBERED);
    for (size_t i = 0; i < QR_MARKS_PER_CHUNK; i++) {
        remember(repeats, conditioner, chunk + i * SPACING, place + i);
    }
    if (is_first_since_opening) {
        place = 1 + QR_MARKS_PER_CHUNK * QR_CHUNKS_REMEMBERED;
        remember(repeats, conditioner, chunk,
                 place + (size_t)(repeats->openings++ % QR_OPENINGS_REMEMBERED));
    }
    return true;
}
