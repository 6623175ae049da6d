/* A generator that is as good as Zephyr's entropy API promises, whenever it answers. */
#include "noise.h"

#include <zephyr/drivers/entropy.h>
#include <zephyr/kernel.h>

#include "qrig/entropy.h"
#include "qrig/port.h"

/* native_sim's driver is a seeded pseudo-random generator. */
enum { CREDIT_PER_BYTE = IS_ENABLED(CONFIG_FAKE_ENTROPY_NATIVE_SIM) ? 0 : 8 };

static bool fill(uint8_t *buffer, uint16_t length)
{
    /* The ordinary call may sleep. */
    if (k_is_pre_kernel() || k_is_in_isr()) {
        return entropy_get_entropy_isr(qr_noise_source, buffer, length, ENTROPY_BUSYWAIT) == length;
    }
    return entropy_get_entropy(qr_noise_source, buffer, length) == 0;
}

int qr_port_random(uint8_t *buffer, size_t length)
{
    if (length > UINT16_MAX || !fill(buffer, (uint16_t)length)) {
        return QR_PORT_FAILED;
    }
    return CREDIT_PER_BYTE * (int)length;
}

void qr_noise_seed_pool(void)
{
    qr_entropy_top_up();
}
