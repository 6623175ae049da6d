/* Everything the firmware needs from a board. */
#ifndef QRIG_PORT_H
#define QRIG_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t address[4]; /* IPv4, network order */
    uint16_t port;
    bool is_ipv6; /* then `address6` takes the place of `address` */
    uint8_t address6[16];
} qr_endpoint;

enum { QR_PORT_FAILED = -1, QR_PORT_UNREACHABLE = -2 };

/* Monotonic nanoseconds from any origin. */
uint64_t qr_port_now_ns(void);
/* Instructions retired, leaving out waiting. Zero where the board cannot count them. */
uint64_t qr_port_instructions(void);

/* Blocks for at least one byte. Returns zero once the console has closed for good. */
size_t qr_port_console_read(char *buffer, size_t capacity);
void qr_port_console_write(const char *text, size_t length);

/* For an application that NEEDS network: one connected UDP socket. A port without IPv6 refuses such
 * a peer. The int results are a length or QR_PORT_*. */
bool qr_port_udp_open(const qr_endpoint *peer);
int qr_port_udp_send(const uint8_t *datagram, size_t length);
/* True when a datagram or an error is ready for qr_port_udp_receive. */
bool qr_port_udp_wait(uint32_t timeout_ms);
int qr_port_udp_receive(uint8_t *buffer, size_t capacity);
void qr_port_udp_close(void);

/* Fills the buffer from the hardware generator. Returns the bits of entropy that the board
 * vouches for, which may be zero, or QR_PORT_FAILED. */
int qr_port_random(uint8_t *buffer, size_t length);

/* Blocks are aligned to twice the size of a pointer, and freed with the size they were given. */
void *qr_port_alloc(size_t size);
void qr_port_free(void *block, size_t size);
/* The smallest heap that would have served every allocation since the last call, with
 * fragmentation. Zero where the allocator cannot tell. */
size_t qr_port_take_heap_needed(void);
/* The calling thread's stack, which grows down from high. */
void qr_port_stack_bounds(uintptr_t *low, uintptr_t *high);

/* Excludes other threads from the entropy pool. Never called from an interrupt. */
void qr_port_lock(void);
void qr_port_unlock(void);
/* Excludes interrupts and other cores, briefly. Callable from anywhere. */
unsigned qr_port_irq_lock(void);
void qr_port_irq_unlock(unsigned key);

/* For an application that NEEDS storage: numbered records that outlast a power cut. */
enum { QR_STORAGE_RECORDS = 33, QR_STORAGE_RECORD_BYTES = 1024, QR_PORT_TOO_NEW = -3 };

/* Chooses a store, which need not exist yet. Returns zero or QR_PORT_*. */
int qr_port_storage_open(const char *name);
/* Returns the length, which is zero for a record that was never written, or QR_PORT_FAILED. */
int qr_port_storage_read(unsigned record, uint8_t out[QR_STORAGE_RECORD_BYTES]);
/* A power cut leaves the old content or the new, and after true the new. No bytes deletes it. */
bool qr_port_storage_write(unsigned record, const uint8_t *data, size_t length);

#endif
