#ifndef STANDIN_ZEPHYR_DRIVERS_GPIO_H
#define STANDIN_ZEPHYR_DRIVERS_GPIO_H

#include <zephyr/device.h>

typedef uint8_t gpio_pin_t;
typedef uint32_t gpio_flags_t;

#define GPIO_OUTPUT_LOW (3u << 17)

int gpio_pin_configure(const struct device *port, gpio_pin_t pin, gpio_flags_t flags);
int gpio_pin_set_raw(const struct device *port, gpio_pin_t pin, int value);

#endif
