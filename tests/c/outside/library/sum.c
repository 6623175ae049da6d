#include "sum.h"

unsigned sum_up_to(unsigned last)
{
    volatile unsigned sum = 0;

    for (unsigned i = 1; i <= last; i++) {
        sum += i;
    }
    return sum;
}
