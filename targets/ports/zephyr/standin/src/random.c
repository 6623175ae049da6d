/* The entropy API, and a hardware generator like Espressif's. It has no ISR form, and without noise
 * from the ADC or the radio it gives the same bytes on every boot. */
#include <errno.h>
#include <esp_rom_sys.h>
#include <soc_random.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <zephyr/drivers/entropy.h>
#include <zephyr/random/random.h>

#include "standin.h"

enum { KERNEL_PANIC = 4 };

static _Atomic bool adc_is_on, radio_is_on;

void soc_random_enable(void)
{
    adc_is_on = true;
}

void soc_random_disable(void)
{
    adc_is_on = false;
}

void standin_start_radio(void)
{
    if (adc_is_on) {
        standin_fatal_error(KERNEL_PANIC, "The radio needs the ADC");
    }
    radio_is_on = true;
}

void esp_rom_delay_us(uint32_t us)
{
    standin_sleep_ns(us * INT64_C(1000));
}

static int read_hardware(const struct device *dev, uint8_t *buffer, uint16_t length)
{
    static unsigned state;
    (void)dev;

    if (adc_is_on && standin_setting("QRIG_STANDIN_ADC_NOISE", 1) == 0) {
        memset(buffer, 0, length);
        return 0;
    }
    if (adc_is_on || radio_is_on) {
        return getrandom(buffer, length, 0) == length ? 0 : -EIO;
    }
    for (size_t i = 0; i < length; i++) {
        buffer[i] = (uint8_t)rand_r(&state);
    }
    return 0;
}

static DEVICE_API(entropy, hardware_api) = {.get_entropy = read_hardware};

DEVICE_DT_DEFINE(DT_NODELABEL(trng0), NULL, NULL, NULL, NULL, PRE_KERNEL_1,
                 CONFIG_ENTROPY_INIT_PRIORITY, &hardware_api);

int entropy_get_entropy(const struct device *dev, uint8_t *buffer, uint16_t length)
{
    const struct entropy_driver_api *api = dev->api;

    return api->get_entropy(dev, buffer, length);
}

int entropy_get_entropy_isr(const struct device *dev, uint8_t *buffer, uint16_t length,
                            uint32_t flags)
{
    const struct entropy_driver_api *api = dev->api;

    return api->get_entropy_isr ? api->get_entropy_isr(dev, buffer, length, flags) : -ENOTSUP;
}

uint32_t sys_rand32_get(void)
{
    uint32_t value = 0;

    entropy_get_entropy(DEVICE_DT_GET(DT_CHOSEN(zephyr_entropy)), (uint8_t *)&value, sizeof value);
    return value;
}
