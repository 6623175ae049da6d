/* A device that loops, or starts over when it is opened, passes every statistical test. This
 * remembers a mark of every half chunk, and looks for the marks at every offset of a new one. */
#ifndef QRIG_REPEATS_H
#define QRIG_REPEATS_H

#include "conditioner.h"

enum { QR_MARKS_PER_CHUNK = 2, QR_MARK_BUCKETS = 8192 };
/* 16 MiB of chunks, and the two that it can take to notice a loop of that length. */
enum { QR_CHUNKS_REMEMBERED = 4096 + 2, QR_OPENINGS_REMEMBERED = 64 };

typedef struct {
    uint64_t fingerprint; /* zero if the place is free */
    uint32_t hash;        /* a rolling one, which only says where a fingerprint is worth taking */
    uint16_t next;        /* in its bucket, or zero */
} qr_mark;

/* Start it zeroed. */
typedef struct {
    /* The first place stays free. Then come a ring for chunks, and one for openings. */
    qr_mark marks[1 + QR_MARKS_PER_CHUNK * QR_CHUNKS_REMEMBERED + QR_OPENINGS_REMEMBERED];
    uint16_t first[QR_MARK_BUCKETS];
    /* A bit for each mark of a bucket, so that most offsets cost one look. */
    uint64_t summaries[QR_MARK_BUCKETS];
    uint64_t chunks, openings;
} qr_repeats;

/* False if the chunk repeats itself or an earlier one. Only a new chunk is remembered, so a loop
 * never pushes out the marks that give it away. */
bool qr_repeats_admit(qr_repeats *repeats, const qr_conditioner *conditioner,
                      const uint8_t chunk[QR_CHUNK_BYTES], bool is_first_since_opening);

#endif
