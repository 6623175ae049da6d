/* What keeps a client from using up the keys, or using one twice. */
#ifndef QRIG_GUARD_H
#define QRIG_GUARD_H

#include <stdbool.h>
#include <stdint.h>

/* Counts one key against an IPv4 address, unless it has had `limit` in its current minute. */
bool qr_guard_grant(uint32_t address, uint32_t limit, uint64_t now_ns);
/* For key managers that would deliver a key twice. It knows the last 65,536 that were noted. */
bool qr_guard_has_seen(const char *key_id);
void qr_guard_note(const char *key_id);

#endif
