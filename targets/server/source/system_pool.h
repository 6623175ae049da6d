/* The kernel's pool, which needs no testing or conditioning of ours. */
#ifndef QRIG_SYSTEM_POOL_H
#define QRIG_SYSTEM_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool qr_system_take(uint8_t *out, size_t length);

#endif
