/* The libraries' memcpy on 32-bit RISC-V. The C library's goes a byte at a time unless both ends
 * are aligned, and in a record they seldom are. */
#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

typedef uint32_t __attribute__((may_alias)) word;

void *qr_copy(void *restrict to, const void *restrict from, size_t length);

void *qr_copy(void *restrict to, const void *restrict from, size_t length)
{
    uint8_t *out = to, *end = out + length;
    const uint8_t *in = from;

    if (length >= 16) {
        while ((uintptr_t)out % 4 != 0) {
            *out++ = *in++;
        }
        unsigned offset = (uintptr_t)in % 4, right = 8 * offset, left = 32 - right;
        const word *next = (const word *)(in - offset);
        word *into = (word *)out, *last = into + (size_t)(end - out) / 16 * 4;
        in += (uint8_t *)last - out;
        out = (uint8_t *)last;
        if (offset == 0) {
            for (; into != last; into += 4, next += 4) {
                QR_UNROLLED
                for (int i = 0; i < 4; i++) {
                    into[i] = next[i];
                }
            }
        } else {
            /* Each word that is read holds a byte that is wanted, so none can fault. */
            for (word low = *next++; into != last; into += 4, next += 4) {
                QR_UNROLLED
                for (int i = 0; i < 4; i++) {
                    into[i] = low >> right | next[i] << left;
                    low = next[i];
                }
            }
        }
    }
    while (out != end) {
        *out++ = *in++;
    }
    return to;
}
