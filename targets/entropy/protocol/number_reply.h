/* The original QEaaS server's JSON: {"random_number": N, "return": 0, ...}. */
#ifndef QRIG_NUMBER_REPLY_H
#define QRIG_NUMBER_REPLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    bool is_error;    /* "return" is not zero, and the rest means nothing */
    uint8_t bytes[8]; /* the number, little-endian */
    /* Only newer servers give these. The label has only letters, digits and "-_.:/?". */
    char source[15];
    bool is_fallback;
} qr_number_reply;

/* False unless it is one flat object that has "return", and without an error a 64-bit number. */
bool qr_number_reply_parse(qr_number_reply *reply, const uint8_t *text, size_t length);

#endif
