/* The pool as a Zephyr entropy device.
 *
 * It always answers, like the hardware driver that it replaces: the network stack and the Wi-Fi
 * driver want random bytes before there is a radio to seed the pool. For keys, qr_entropy_get
 * refuses until it is seeded. */
#define DT_DRV_COMPAT qrig_entropy_pool

#include <errno.h>
#include <zephyr/drivers/entropy.h>
#include <zephyr/kernel.h>

#include "qrig/entropy.h"
#include "qrig/port.h"
#include "qrig/zephyr.h"

static const struct device *const hardware = DEVICE_DT_GET(DT_INST_PHANDLE(0, source));
static volatile bool radio_is_on;

void qr_entropy_note_radio(bool is_on)
{
    radio_is_on = is_on;
}

int qr_port_random(uint8_t *buffer, size_t length)
{
    bool radio_was_on = radio_is_on;

    if (length > UINT16_MAX || entropy_get_entropy(hardware, buffer, (uint16_t)length) != 0) {
        return QR_PORT_FAILED;
    }
    /* The generator's noise comes from the radio. */
    return radio_was_on && radio_is_on ? 8 * (int)length : 0;
}

static int get_entropy_isr(const struct device *dev, uint8_t *buffer, uint16_t length,
                           uint32_t flags)
{
    size_t given = qr_entropy_get_isr(buffer, length);
    (void)dev;
    (void)flags;

    /* The reserve is small, and empty until the pool is seeded. The hardware never sleeps. */
    if (given < length && qr_port_random(buffer + given, length - given) < 0) {
        return given > 0 ? (int)given : -EIO;
    }
    return length;
}

static int get_entropy(const struct device *dev, uint8_t *buffer, uint16_t length)
{
    /* sys_rand_get comes this way from any context, and an interrupt cannot wait for the pool. */
    if (k_is_in_isr()) {
        return get_entropy_isr(dev, buffer, length, ENTROPY_BUSYWAIT) == length ? 0 : -EIO;
    }
    qr_entropy_get_best_effort(buffer, length);
    return 0;
}

static int init_pool(const struct device *dev)
{
    (void)dev;
    return device_is_ready(hardware) ? 0 : -ENODEV;
}

static DEVICE_API(entropy, pool_api) = {
    .get_entropy = get_entropy,
    .get_entropy_isr = get_entropy_isr,
};

/* At the hardware's own priority, a device starts after the one that its node points to. */
DEVICE_DT_INST_DEFINE(0, init_pool, NULL, NULL, NULL, PRE_KERNEL_1, CONFIG_ENTROPY_INIT_PRIORITY,
                      &pool_api);

int entropy_add_entropy(const struct device *dev, const uint8_t *data, uint16_t len,
                        uint16_t entropy_bits)
{
    if (data == NULL || len == 0) {
        return -EINVAL;
    }
    if (!device_is_ready(dev)) {
        return -ENODEV;
    }
    if (dev->api != &pool_api || k_is_in_isr()) {
        return -ENOTSUP;
    }
    qr_entropy_add(data, len, entropy_bits);
    return 0;
}
