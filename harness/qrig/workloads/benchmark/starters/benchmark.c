/* A benchmark for qrig. It times a population count: put your own code in its place. */
#include <qrig/benchmark.h>
#include <stdlib.h>

static uint8_t *input;
static size_t length;

/* Not measured. New inputs for each sample keep an earlier result from passing the check. */
bool benchmark_set_up(size_t size)
{
    length = size;
    input = malloc(length);
    if (input == NULL) {
        return false;
    }
    benchmark_random(input, length);
    return true;
}

/* The timed call. Return the address of the result, so that the compiler must compute it. */
const void *benchmark_run(void)
{
    static uint32_t ones;

    ones = 0;
    for (size_t i = 0; i < length; i++) {
        for (unsigned byte = input[i]; byte != 0; byte &= byte - 1) {
            ones++;
        }
    }
    return &ones;
}

/* Not measured. A sample counts only if this returns true. */
bool benchmark_check(const void *result)
{
    uint32_t expected = 0;

    for (size_t bit = 0; bit < 8 * length; bit++) {
        expected += (input[bit / 8] >> bit % 8) & 1;
    }
    free(input);
    return *(const uint32_t *)result == expected;
}
