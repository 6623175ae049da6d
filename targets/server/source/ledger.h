/* Reads a file so that no byte of it is read twice, by this process or any other of the user's.
 * docs/sources.md says where the record is kept, and its format. */
#ifndef QRIG_LEDGER_H
#define QRIG_LEDGER_H

#include "driver.h"

/* The descriptor and the path stay the caller's. NULL if there is no memory. */
qr_ledger *qr_ledger_new(int descriptor, const char *path);
void qr_ledger_free(qr_ledger *ledger);
/* As a driver's read. */
ssize_t qr_ledger_read(qr_ledger *ledger, uint8_t *out, size_t length, char error[QR_MESSAGE_MAX]);

#endif
