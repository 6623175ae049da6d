#include <zephyr/kernel.h>

#include "qrig/port.h"

static K_MUTEX_DEFINE(pool_mutex);

/* Before the kernel starts there is no thread to own a mutex, and none to exclude. */
void qr_port_lock(void)
{
    if (!k_is_pre_kernel()) {
        k_mutex_lock(&pool_mutex, K_FOREVER);
    }
}

void qr_port_unlock(void)
{
    if (!k_is_pre_kernel()) {
        k_mutex_unlock(&pool_mutex);
    }
}

unsigned qr_port_irq_lock(void)
{
    return irq_lock();
}

void qr_port_irq_unlock(unsigned key)
{
    irq_unlock(key);
}
