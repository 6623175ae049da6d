#include "qrig/entropy.h"

#include <string.h>

#include "pool.h"
#include "qrig/port.h"
#include "wipe.h"

enum { LOW_CREDIT_BITS = 128, HARDWARE_BYTES = 32, RESERVE_BYTES = 64 };
/* Enough reads to fill the pool from a source that vouches for one bit a byte. */
enum { MOST_HARDWARE_READS = QR_POOL_BITS / HARDWARE_BYTES };

static qr_pool pool;
static uint8_t reserve[RESERVE_BYTES];
static volatile size_t reserve_length;

static void top_up(void)
{
    uint8_t raw[HARDWARE_BYTES];

    for (int reads = 0; reads < MOST_HARDWARE_READS; reads++) {
        int bits = qr_port_random(raw, sizeof raw);
        if (bits >= 0) {
            qr_pool_inject(&pool, raw, sizeof raw, (size_t)bits);
        }
        if (bits <= 0 || pool.credit == QR_POOL_BITS) {
            break;
        }
    }
    qr_wipe(raw, sizeof raw);
}

static void top_up_if_low(void)
{
    if (!pool.seeded || pool.credit < LOW_CREDIT_BITS) {
        top_up();
    }
}

/* Hashes first and locks after, so that interrupts wait for one copy only. */
static void restock_reserve(void)
{
    uint8_t fresh[RESERVE_BYTES];

    if (!pool.seeded || reserve_length == sizeof reserve) {
        return;
    }
    qr_pool_extract(&pool, fresh, sizeof fresh);
    unsigned key = qr_port_irq_lock();
    memcpy(reserve, fresh, sizeof reserve);
    reserve_length = sizeof reserve;
    qr_port_irq_unlock(key);
    qr_wipe(fresh, sizeof fresh);
    top_up_if_low();
}

static void leave(void)
{
    restock_reserve();
    qr_port_unlock();
}

qr_status qr_entropy_get(uint8_t *out, size_t length)
{
    qr_port_lock();
    top_up_if_low();
    bool seeded = pool.seeded;
    if (seeded) {
        qr_pool_extract(&pool, out, length);
    }
    leave();
    return seeded ? QR_OK : QR_NO_ENTROPY;
}

void qr_entropy_get_best_effort(uint8_t *out, size_t length)
{
    qr_port_lock();
    top_up_if_low();
    qr_pool_extract(&pool, out, length);
    leave();
}

size_t qr_entropy_get_isr(uint8_t *out, size_t length)
{
    unsigned key = qr_port_irq_lock();
    size_t given = length < reserve_length ? length : reserve_length;
    size_t left = reserve_length - given;
    memcpy(out, reserve + left, given);
    qr_wipe(reserve + left, given);
    reserve_length = left;
    qr_port_irq_unlock(key);
    return given;
}

void qr_entropy_add(const uint8_t *data, size_t length, size_t bits)
{
    qr_port_lock();
    qr_pool_inject(&pool, data, length, bits);
    leave();
}

void qr_entropy_top_up(void)
{
    qr_port_lock();
    top_up();
    leave();
}

bool qr_entropy_is_ready(void)
{
    qr_port_lock();
    top_up_if_low();
    bool seeded = pool.seeded;
    leave();
    return seeded;
}

unsigned qr_entropy_credit(void)
{
    qr_port_lock();
    unsigned credit = pool.credit;
    qr_port_unlock();
    return credit;
}
