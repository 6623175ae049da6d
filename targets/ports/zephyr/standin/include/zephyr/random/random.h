#ifndef STANDIN_ZEPHYR_RANDOM_RANDOM_H
#define STANDIN_ZEPHYR_RANDOM_RANDOM_H

#include <stdint.h>

uint32_t sys_rand32_get(void);

#endif
