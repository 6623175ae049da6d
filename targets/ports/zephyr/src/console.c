/* The agent's console, on the UART or USB port that Zephyr logs to. Input comes by interrupt: a
 * line is six times the UART's buffer, and polling would wake the processor. */
#include <zephyr/drivers/uart.h>
#include <zephyr/init.h>
#include <zephyr/kernel.h>

#include "qrig/port.h"

static const struct device *const uart = DEVICE_DT_GET(DT_CHOSEN(zephyr_console));

/* The harness sends one line of up to 896 bytes, then waits. */
K_MSGQ_DEFINE(qr_console_input, 1, 1024, 1);

static void on_interrupt(const struct device *device, void *unused)
{
    uint8_t byte;
    (void)unused;

    uart_irq_update(device);
    while (uart_irq_rx_ready(device) > 0 && uart_fifo_read(device, &byte, 1) == 1) {
        /* A byte that does not fit fails its line's checksum. */
        (void)k_msgq_put(&qr_console_input, &byte, K_NO_WAIT);
    }
}

static int start_console(void)
{
    int status = uart_irq_callback_user_data_set(uart, on_interrupt, NULL);

    if (status == 0) {
        /* Espressif's USB port raises no interrupt for bytes that came before this, and takes no
         * more until they have been read. */
        unsigned key = irq_lock();
        uart_irq_rx_enable(uart);
        on_interrupt(uart, NULL);
        irq_unlock(key);
    }
    return status;
}

SYS_INIT(start_console, APPLICATION, 0);

size_t qr_port_console_read(char *buffer, size_t capacity)
{
    size_t length = 0;

    while (length < capacity && k_msgq_get(&qr_console_input, buffer + length,
                                           length == 0 ? K_FOREVER : K_NO_WAIT) == 0) {
        length++;
    }
    return length;
}

void qr_port_console_write(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        uart_poll_out(uart, (unsigned char)text[i]);
    }
}
