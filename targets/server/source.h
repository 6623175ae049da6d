/* Where the served bytes come from. */
#ifndef QRIG_SOURCE_H
#define QRIG_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *label;
    bool is_quantum;
    /* Fills the whole buffer, or fails. */
    bool (*read)(uint8_t *out, size_t length);
} qr_source;

/* The kernel's generator. */
extern const qr_source qr_system_source;

#endif
