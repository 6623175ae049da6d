/* A benchmark defines these three functions. Each sample calls them once, in this order. */
#ifndef QRIG_BENCHMARK_H
#define QRIG_BENCHMARK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Makes the inputs, and is not measured. `size` is from the campaign's [matrix], or else zero. */
bool benchmark_set_up(size_t size);

/* The timed call. It returns the address of its result, or NULL if it failed. The compiler must
 * then compute all that this address leads to, and is free to drop anything else. */
const void *benchmark_run(void);

/* Whether the result is right. It is not measured, and may free what the other two allocated. */
bool benchmark_check(const void *result);

/* Given by qrig: random bytes from the board's pool, for inputs. */
void benchmark_random(void *out, size_t length);

#endif
