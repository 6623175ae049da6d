/* An image of this is subtracted from a benchmark's, which leaves the size of the user's code. */
#include "qrig/benchmark.h"

bool benchmark_set_up(size_t size)
{
    (void)size;
    return true;
}

const void *benchmark_run(void)
{
    return NULL;
}

bool benchmark_check(const void *result)
{
    (void)result;
    return true;
}
