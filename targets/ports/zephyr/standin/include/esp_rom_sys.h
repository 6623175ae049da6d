#ifndef STANDIN_ESP_ROM_SYS_H
#define STANDIN_ESP_ROM_SYS_H

#include <stdint.h>

void esp_rom_delay_us(uint32_t us);

#endif
