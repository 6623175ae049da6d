/* Devices, as they are: no test and no conditioning. */
#ifndef QRIG_RAW_H
#define QRIG_RAW_H

#include "driver.h"

typedef enum { QR_SPEC_BAD, QR_SPEC_SYSTEM, QR_SPEC_FILE, QR_SPEC_QUANTIS } qr_spec_kind;

/* Only parses. */
qr_spec_kind qr_raw_parse(qr_raw *raw, const char *spec);
/* Parses, and loads the library that the device needs. */
bool qr_raw_prepare(qr_raw *raw, const char *spec, char error[QR_MESSAGE_MAX]);

#endif
