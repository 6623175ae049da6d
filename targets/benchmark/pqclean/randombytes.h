/* As compat.h. libc.c has the function. */
#ifndef QRIG_RANDOMBYTES_H
#define QRIG_RANDOMBYTES_H

#include <stddef.h>
#include <stdint.h>

int randombytes(uint8_t *out, size_t length);

#endif
