/* An ESP32's generator is only pseudo-random unless the radio or the ADC feeds it noise. */
#include <esp_rom_sys.h>
#include <soc_random.h>
#include <zephyr/drivers/entropy.h>

#include "noise.h"
#include "qrig/entropy.h"
#include "qrig/port.h"
#include "qrig/zephyr.h"
#include "wipe.h"

/* Espressif's boot loader takes a whole word of the ADC's noise every 64 us. This waits longer,
 * and credits an eighth of it. */
enum { SEED_BITS = 256, BITS_PER_WORD = 4, MICROSECONDS_PER_WORD = 100 };

static volatile bool radio_is_on;

void qr_entropy_note_radio(bool is_on)
{
    radio_is_on = is_on;
}

/* The driver never sleeps, so this serves interrupts too. */
int qr_port_random(uint8_t *buffer, size_t length)
{
    bool radio_was_on = radio_is_on;

    if (length > UINT16_MAX ||
        entropy_get_entropy(qr_noise_source, buffer, (uint16_t)length) != 0) {
        return QR_PORT_FAILED;
    }
    return radio_was_on && radio_is_on ? 8 * (int)length : 0;
}

/* The noise source takes over the ADC, so it is used only now, before the drivers of the radio,
 * the ADC and I2S have started. */
void qr_noise_seed_pool(void)
{
    uint32_t words[SEED_BITS / BITS_PER_WORD] = {0};
    size_t bits = SEED_BITS;

    soc_random_enable();
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        esp_rom_delay_us(MICROSECONDS_PER_WORD);
        /* A generator whose clock is off repeats itself. */
        if (qr_port_random((uint8_t *)&words[i], sizeof *words) < 0 ||
            (i > 0 && words[i] == words[i - 1])) {
            bits = 0;
        }
    }
    soc_random_disable();
    qr_entropy_add((const uint8_t *)words, sizeof words, bits);
    qr_wipe(words, sizeof words);
}
