/* The date that certificates are checked against. It is 1970 until someone sets it. */
#ifndef QRIG_CALENDAR_H
#define QRIG_CALENDAR_H

#include <stdint.h>

void qr_calendar_set(int64_t unix_seconds);
int64_t qr_calendar_now(void);

#endif
