#ifndef STANDIN_ZEPHYR_DRIVERS_ENTROPY_H
#define STANDIN_ZEPHYR_DRIVERS_ENTROPY_H

#include <zephyr/device.h>

#define ENTROPY_BUSYWAIT 1u

struct entropy_driver_api {
    int (*get_entropy)(const struct device *dev, uint8_t *buffer, uint16_t length);
    int (*get_entropy_isr)(const struct device *dev, uint8_t *buffer, uint16_t length,
                           uint32_t flags);
};

int entropy_get_entropy(const struct device *dev, uint8_t *buffer, uint16_t length);
int entropy_get_entropy_isr(const struct device *dev, uint8_t *buffer, uint16_t length,
                            uint32_t flags);

#endif
