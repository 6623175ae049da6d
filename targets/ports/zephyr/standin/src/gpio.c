/* One GPIO controller. QRIG_STANDIN_GPIO names a file that gets the time and level of each edge. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <zephyr/drivers/gpio.h>

#include "standin.h"

static int edges = -1;
static uint32_t outputs;

DEVICE_DT_DEFINE(DT_NODELABEL(gpio0), NULL, NULL, NULL, NULL, PRE_KERNEL_1, 40, NULL);

int gpio_pin_configure(const struct device *port, gpio_pin_t pin, gpio_flags_t flags)
{
    const char *path = getenv("QRIG_STANDIN_GPIO");
    (void)port;

    /* The ESP32 has no pins of these numbers. */
    if (pin == 24 || pin >= 28 || flags != GPIO_OUTPUT_LOW) {
        return -EINVAL;
    }
    outputs |= 1u << pin;
    if (path != NULL && edges < 0) {
        edges = open(path, O_WRONLY | O_APPEND | O_CREAT, 0600);
    }
    return 0;
}

int gpio_pin_set_raw(const struct device *port, gpio_pin_t pin, int value)
{
    (void)port;
    if (edges >= 0 && (outputs >> pin & 1)) {
        dprintf(edges, "%lld %d\n", (long long)standin_host_ns(), value);
    }
    return 0;
}
