/* The entropy API, and a hardware generator that, like Espressif's, has no ISR form. */
#include <errno.h>
#include <sys/random.h>
#include <zephyr/drivers/entropy.h>
#include <zephyr/random/random.h>

static int read_hardware(const struct device *dev, uint8_t *buffer, uint16_t length)
{
    (void)dev;
    return getrandom(buffer, length, 0) == length ? 0 : -EIO;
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
