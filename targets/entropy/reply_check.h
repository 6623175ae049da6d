#ifndef QRIG_REPLY_CHECK_H
#define QRIG_REPLY_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False for a reply whose bytes are all alike or that repeats the one before, in any session.
 * This catches a broken server or a cache. No test of a few bytes can show that they are random. */
bool qr_reply_is_plausible(const uint8_t *reply, size_t length);

#endif
