/* The certificates of clients that are no longer let in. Any thread may ask. */
#ifndef QRIG_REVOCATIONS_H
#define QRIG_REVOCATIONS_H

#include <stdbool.h>

#include "der.h"

/* The SHA-256 digests by which a certificate can be revoked: that of its key, that of its issuer's
 * name and then its serial number, and that of its issuer's name alone. */
typedef struct {
    uint8_t digests[3][32];
} qr_marks;

qr_marks qr_marks_of(qr_der certificate);
bool qr_is_revoked(const qr_marks *marks);

/* Each line of the file starts with a digest, in hex. There may be no such file yet, and the path
 * may be NULL. Says why on standard error if it fails. */
bool qr_revocations_open(const char *path);
/* Reads the file again if it has changed, and returns whether it did. If that fails, or the file is
 * gone, the old list stands. */
bool qr_revocations_refresh(void);
void qr_revocations_close(void);

#endif
