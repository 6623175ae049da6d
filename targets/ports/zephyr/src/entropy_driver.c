/* The pool as a Zephyr entropy device. Every byte that it gives is fit for keys. */
#define DT_DRV_COMPAT qrig_entropy_pool

#include <errno.h>
#include <zephyr/drivers/entropy.h>
#include <zephyr/kernel.h>

#include "noise.h"
#include "qrig/entropy.h"
#include "qrig/port.h"
#include "qrig/zephyr.h"

#ifdef CONFIG_QRIG_POOL_POST_KERNEL
#define INIT_LEVEL POST_KERNEL
#else
#define INIT_LEVEL PRE_KERNEL_1
#endif

const struct device *const qr_noise_source = DEVICE_DT_GET(DT_INST_PHANDLE(0, source));

static int get_entropy_isr(const struct device *dev, uint8_t *buffer, uint16_t length,
                           uint32_t flags)
{
    size_t given = qr_entropy_get_isr(buffer, length), rest = length - given;
    (void)dev;
    (void)flags;

    /* The reserve is small. The hardware makes up the rest only if it vouches for every bit. */
    if (rest == 0 || qr_port_random(buffer + given, rest) == 8 * (int)rest) {
        return length;
    }
    return given > 0 ? (int)given : -EIO;
}

static int get_entropy(const struct device *dev, uint8_t *buffer, uint16_t length)
{
    /* sys_rand_get comes this way from any context, and an interrupt cannot wait for the pool. */
    if (k_is_in_isr()) {
        return get_entropy_isr(dev, buffer, length, ENTROPY_BUSYWAIT) == length ? 0 : -EIO;
    }
    return qr_entropy_get(buffer, length) == QR_OK ? 0 : -EIO;
}

/* A pool that its hardware could not seed still starts, so that a server can seed it. */
static int init_pool(const struct device *dev)
{
    (void)dev;
    if (!device_is_ready(qr_noise_source)) {
        return -ENODEV;
    }
    qr_noise_seed_pool();
    return 0;
}

static DEVICE_API(entropy, pool_api) = {
    .get_entropy = get_entropy,
    .get_entropy_isr = get_entropy_isr,
};

/* At the hardware's own priority, a device starts after the one that its node points to. */
DEVICE_DT_INST_DEFINE(0, init_pool, NULL, NULL, NULL, INIT_LEVEL, CONFIG_ENTROPY_INIT_PRIORITY,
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
