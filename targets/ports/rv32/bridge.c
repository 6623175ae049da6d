/* The bridge, and the two counters that depend on it.
 *
 * It runs over semihosting, which holds the processor still while the harness answers. So there
 * is no polling to count, and the bridge's own few instructions are subtracted. */
#include "bridge.h"

#include <semihost.h>
#include <unistd.h>

#include "qrig/port.h"

static int from_harness, to_harness;
static uint64_t harness_clock_ns, bridge_instructions;

/* A retry would add to a span that crosses a multiple of 2^32, and look like a leak. The profiler
 * takes each read of the low half for one reading. */
static uint64_t instructions_retired(void)
{
    uint32_t high, low, later_high;

    __asm__ volatile("csrr %0, minstreth\n csrr %1, minstret\n csrr %2, minstreth"
                     : "=r"(high), "=r"(low), "=r"(later_high)
                     :
                     : "memory");
    /* If the two differ, a small low half was read after the carry. */
    high += (later_high - high) & ((low >> 31) - 1);
    return (uint64_t)high << 32 | low;
}

uint64_t qr_port_instructions(void)
{
    return instructions_retired() - bridge_instructions;
}

/* The harness's clock at its last answer. It drives timeouts, and is no measure of this board. */
uint64_t qr_port_now_ns(void)
{
    return harness_clock_ns;
}

void qr_bridge_open(void)
{
    from_harness = sys_semihost_open("/dev/stdin", SH_OPEN_R_B);
    to_harness = sys_semihost_open("/dev/stdout", SH_OPEN_W_B);
}

/* Semihosting transfers return the number of bytes that they did not move. */
static void write_all(const void *data, size_t length)
{
    while (length > 0) {
        size_t left = sys_semihost_write(to_harness, data, length);
        if (left >= length) {
            _exit(0);
        }
        data = (const char *)data + (length - left);
        length = left;
    }
}

static void read_all(void *buffer, size_t length)
{
    while (length > 0) {
        size_t left = sys_semihost_read(from_harness, buffer, length);
        if (left >= length) {
            _exit(0);
        }
        buffer = (char *)buffer + (length - left);
        length = left;
    }
}

int32_t qr_bridge_call(qr_bridge_request request, uint32_t argument, const void *data,
                       size_t length, void *answer)
{
    uint64_t entered = instructions_retired();
    const uint32_t question[] = {request, argument, length};
    struct {
        uint64_t clock_ns;
        int32_t result;
        uint32_t length;
    } reply;

    write_all(question, sizeof question);
    write_all(data, length);
    read_all(&reply, sizeof reply);
    if (reply.length > (answer == NULL ? 0 : argument)) {
        _exit(1);
    }
    read_all(answer, reply.length);
    harness_clock_ns = reply.clock_ns;
    bridge_instructions += instructions_retired() - entered;
    return reply.result;
}
