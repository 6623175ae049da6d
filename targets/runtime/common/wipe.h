#ifndef QRIG_WIPE_H
#define QRIG_WIPE_H

#include <string.h>

/* A memset that the compiler may not drop as a dead store. */
static inline void qr_wipe(void *secret, size_t length)
{
    memset(secret, 0, length);
    __asm__ volatile("" : : "r"(secret) : "memory");
}

#endif
