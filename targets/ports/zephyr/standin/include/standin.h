/* What the stand-in's files share, and what its tests may call. Zephyr has none of it. */
#ifndef STANDIN_H
#define STANDIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The value of an environment variable. */
double standin_setting(const char *name, double otherwise);

/* The host's clock, which no fault touches. */
int64_t standin_host_ns(void);
void standin_sleep_ns(int64_t ns);
/* Stops the board's clock at this many cycles. */
void standin_freeze_clock(uint64_t cycles);

void standin_start_kernel(void);
void standin_run_as_interrupt(void (*handler)(void));
/* Whether main is waiting for a message, and has none. */
bool standin_is_idle(void);
int standin_run_main(int (*entry)(void));

__attribute__((format(printf, 1, 2))) void standin_print(const char *format, ...);
void standin_hold_early_input(void);
_Noreturn void standin_serve_console(void);

void standin_catch_faults(void);
_Noreturn void standin_fatal_error(int reason, const char *description);
bool standin_has_halted(void);

/* The radio's noise reaches the hardware generator from now on. */
void standin_start_radio(void);
bool standin_link_is_up(void);

/* Linux's sockets, kept apart because their types have the same names as Zephyr's. */
int standin_udp_open(bool is_ipv6);
int standin_udp_connect(int udp, bool is_ipv6, const uint8_t *address, uint16_t port);
int standin_udp_send(int udp, const void *datagram, size_t length);
bool standin_udp_wait(int udp, int64_t timeout_ns);
int standin_udp_receive(int udp, void *buffer, size_t capacity);
void standin_udp_close(int udp);
bool standin_parse_address(bool is_ipv6, const char *text, void *address);

#endif
