/* The UART, on standard input and output, and the log that shares it. */
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zephyr/drivers/uart.h>
#include <zephyr/kernel.h>
#include <zephyr/logging/log.h>

#include "standin.h"

enum { FIFO_BYTES = 128, USB_PACKET_BYTES = 64, LINE_BYTES = 1024 };

DEVICE_DT_DEFINE(DT_CHOSEN(zephyr_console), NULL, NULL, NULL, NULL, PRE_KERNEL_1, 50, NULL);

static uart_irq_callback_user_data_t callback;
static void *callback_data;
static bool receiving;
static const uint8_t *fifo;
static _Atomic size_t fifo_length;

void uart_poll_out(const struct device *dev, unsigned char out_char)
{
    static _Thread_local unsigned char line[LINE_BYTES];
    static _Thread_local size_t length;
    (void)dev;

    line[length++] = out_char;
    if (out_char == '\n' || length == sizeof line) {
        if (!standin_has_halted() && TEMP_FAILURE_RETRY(write(STDOUT_FILENO, line, length)) < 0) {
            _exit(0);
        }
        length = 0;
    }
}

void standin_print(const char *format, ...)
{
    char text[LINE_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const char *letter = text; *letter != '\0'; letter++) {
        uart_poll_out(NULL, (unsigned char)*letter);
    }
}

void standin_log(int level, const char *module, const char *format, ...)
{
    static const char *const names[] = {"", "err", "wrn", "inf"};
    int ms = (int)k_uptime_get();
    char message[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (level <= CONFIG_LOG_MAX_LEVEL) {
        standin_print("[%02d:%02d:%02d.%03d,000] <%s> %s: %s\r\n", ms / 3600000, ms / 60000 % 60,
                      ms / 1000 % 60, ms % 1000, names[level], module, message);
    }
}

int uart_irq_callback_user_data_set(const struct device *dev, uart_irq_callback_user_data_t cb,
                                    void *user_data)
{
    (void)dev;
    callback = cb;
    callback_data = user_data;
    return 0;
}

void uart_irq_rx_enable(const struct device *dev)
{
    (void)dev;
    receiving = true;
}

int uart_irq_update(const struct device *dev)
{
    (void)dev;
    return 1;
}

int uart_irq_rx_ready(const struct device *dev)
{
    (void)dev;
    return fifo_length > 0;
}

int uart_fifo_read(const struct device *dev, uint8_t *rx_data, const int size)
{
    size_t length = MIN(fifo_length, (size_t)size);
    (void)dev;

    memcpy(rx_data, fifo, length);
    fifo += length;
    fifo_length -= length;
    return (int)length;
}

static void raise_interrupt(void)
{
    if (receiving && !standin_has_halted()) {
        callback(DEVICE_DT_GET(DT_CHOSEN(zephyr_console)), callback_data);
    }
}

/* A pipe is far faster than a UART, so input waits until the application is idle. */
static void wait_for_application(void)
{
#ifdef CONFIG_UART_INTERRUPT_DRIVEN
    while (!standin_is_idle() && !standin_has_halted()) {
        standin_sleep_ns(200000);
    }
#endif
}

/* As on Espressif's USB port, what came before the boot raises no interrupt, and nothing more
 * arrives until it has been read. */
void standin_hold_early_input(void)
{
#ifdef CONFIG_UART_INTERRUPT_DRIVEN
    static uint8_t packet[USB_PACKET_BYTES];

    if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) == 1) {
        ssize_t length = read(STDIN_FILENO, packet, sizeof packet);
        fifo = packet;
        fifo_length = length > 0 ? (size_t)length : 0;
    }
#endif
}

void standin_serve_console(void)
{
    uint8_t input[LINE_BYTES];
    ssize_t length;

    while (fifo_length > 0) {
        standin_sleep_ns(200000);
    }
    while ((length = TEMP_FAILURE_RETRY(read(STDIN_FILENO, input, sizeof input))) > 0) {
        wait_for_application();
        for (ssize_t done = 0; done < length; done += FIFO_BYTES) {
            fifo = input + done;
            fifo_length = (size_t)MIN(length - done, FIFO_BYTES);
            standin_run_as_interrupt(raise_interrupt);
        }
    }
    wait_for_application();
    _exit(0);
}
