/* A public key with the work that every verification under it would repeat. docs/sessions.md has
 * the tables' formats. */
#ifndef QRIG_CRYPTO_PREPARED_H
#define QRIG_CRYPTO_PREPARED_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *key; /* as in a SubjectPublicKeyInfo's bit string */
    size_t key_length;
    const uint32_t *tables;
    size_t tables_length; /* in bytes */
} qr_prepared_key;

#ifdef QR_WITH_KNOWN
/* All zeros unless a session expects a known key. */
extern qr_prepared_key qr_prepared;

/* NULL unless this is the prepared key, and it has tables of this length. */
static inline const uint32_t *qr_tables_for(const uint8_t *key, size_t key_length, size_t length)
{
    return qr_prepared.tables_length == length && qr_prepared.key_length == key_length &&
                   memcmp(qr_prepared.key, key, key_length) == 0
               ? qr_prepared.tables
               : NULL;
}
#endif

#endif
