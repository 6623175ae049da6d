/* The rest of port.h for bare-metal RV32IMC in QEMU: one thread, and no interrupts. */
#include "qrig/port.h"

#include "arena.h"
#include "bridge.h"
#include "qrig/agent.h"

/* From picolibc's linker script. */
extern char __heap_start[], __heap_end[], __stack[];

size_t qr_port_console_read(char *buffer, size_t capacity)
{
    return (size_t)qr_bridge_call(QR_BRIDGE_CONSOLE_READ, capacity, NULL, 0, buffer);
}

void qr_port_console_write(const char *text, size_t length)
{
    qr_bridge_call(QR_BRIDGE_CONSOLE_WRITE, 0, text, length, NULL);
}

bool qr_port_udp_open(const qr_endpoint *peer)
{
    const uint8_t *address = peer->is_ipv6 ? peer->address6 : peer->address;
    size_t length = peer->is_ipv6 ? sizeof peer->address6 : sizeof peer->address;

    return qr_bridge_call(QR_BRIDGE_UDP_OPEN, peer->port, address, length, NULL) == 0;
}

int qr_port_udp_send(const uint8_t *datagram, size_t length)
{
    return qr_bridge_call(QR_BRIDGE_UDP_SEND, 0, datagram, length, NULL);
}

bool qr_port_udp_wait(uint32_t timeout_ms)
{
    return qr_bridge_call(QR_BRIDGE_UDP_WAIT, timeout_ms, NULL, 0, NULL) > 0;
}

int qr_port_udp_receive(uint8_t *buffer, size_t capacity)
{
    return qr_bridge_call(QR_BRIDGE_UDP_RECEIVE, capacity, NULL, 0, buffer);
}

void qr_port_udp_close(void)
{
    qr_bridge_call(QR_BRIDGE_UDP_CLOSE, 0, NULL, 0, NULL);
}

int qr_port_random(uint8_t *buffer, size_t length)
{
    return 8 * qr_bridge_call(QR_BRIDGE_RANDOM, length, NULL, 0, buffer);
}

void qr_port_stack_bounds(uintptr_t *low, uintptr_t *high)
{
    *low = (uintptr_t)__heap_end;
    *high = (uintptr_t)__stack;
}

void qr_port_lock(void)
{
}

void qr_port_unlock(void)
{
}

unsigned qr_port_irq_lock(void)
{
    return 0;
}

void qr_port_irq_unlock(unsigned key)
{
    (void)key;
}

int main(void)
{
    uintptr_t heap = ((uintptr_t)__heap_start + 7) & ~(uintptr_t)7;

    qr_bridge_open();
    size_t heap_size = (size_t)qr_bridge_call(QR_BRIDGE_HEAP_SIZE, 0, NULL, 0, NULL);
    if (heap_size > (uintptr_t)__heap_end - heap) {
        return 1;
    }
    qr_arena_init((void *)heap, heap_size);
    qr_agent_run();
    return 0;
}
