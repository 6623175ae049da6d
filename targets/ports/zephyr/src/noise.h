/* The hardware generator behind the pool. qr_port_random reads it. */
#ifndef QRIG_ZEPHYR_NOISE_H
#define QRIG_ZEPHYR_NOISE_H

#include <zephyr/device.h>

extern const struct device *const qr_noise_source;

/* Called once, before the pool's first answer. */
void qr_noise_seed_pool(void);

#endif
