/* The pin that shows a power meter when an operation runs. */
#include <errno.h>
#include <zephyr/drivers/gpio.h>

#include "qrig/instruments.h"

enum { PINS_ON_A_CHIP = 32 };

static const struct device *port;
static gpio_pin_t line;

int qr_port_marker_open(unsigned chip, unsigned pin)
{
#ifdef CONFIG_GPIO
    /* Every ESP32 has this controller, with the pins 0 to 31, and so do most other chips. */
    port = DEVICE_DT_GET_OR_NULL(DT_NODELABEL(gpio0));
#endif
    if (chip != 0 || port == NULL || !device_is_ready(port)) {
        return ENODEV;
    }
    line = (gpio_pin_t)pin;
    return pin < PINS_ON_A_CHIP ? -gpio_pin_configure(port, line, GPIO_OUTPUT_LOW) : EINVAL;
}

void qr_port_marker_set(bool is_high)
{
    gpio_pin_set_raw(port, line, is_high);
}
