/* Memory is watched in a burst's first run, so that painting the stack does not empty the caches
 * just before the sample of a quick operation. */
#include "burst.h"

#include "heap.h"
#include "qrig/instruments.h"
#include "qrig/port.h"
#include "stack.h"

enum { SPARE_STACK_BYTES = 64 * 1024 };

typedef struct {
    uint64_t started_ns, ns, instructions, cycles;
} cost;

uintptr_t qr_burst_stack_base;
static uintptr_t stack_bottom;
/* How much of the stack the next burst paints, or zero for all of it. */
static size_t stack_watched;

void qr_burst_reset(void)
{
    qr_heap.failures = 0;
    stack_watched = 0;
    qr_port_stack_bounds(&stack_bottom, &(uintptr_t){0});
    qr_stack_paint(stack_bottom);
}

qr_status qr_burst_outcome(bool succeeded)
{
    bool ran_out = qr_heap.failures != 0;

    qr_heap.failures = 0;
    if (!qr_stack_has_held(stack_bottom)) {
        return QR_STACK_OVERFLOW;
    }
    return ran_out ? QR_OUT_OF_MEMORY : succeeded ? QR_OK : QR_OPERATION_FAILED;
}

static qr_status timed(bool (*run)(void *), void *context, bool is_marked, cost *spent)
{
    if (is_marked) {
        qr_port_marker_set(true);
    }
    uint64_t cycles = qr_port_cycles();
    spent->started_ns = qr_port_now_ns();
    uint64_t instructions = qr_port_instructions();
    bool succeeded = run(context);
    spent->instructions = qr_port_instructions() - instructions;
    spent->ns = qr_port_now_ns() - spent->started_ns;
    uint64_t cycles_after = qr_port_cycles();
    if (is_marked) {
        qr_port_marker_set(false);
    }
    spent->cycles = cycles != 0 && cycles_after != 0 ? cycles_after - cycles : 0;
    return qr_burst_outcome(succeeded);
}

__attribute__((noinline)) static qr_status watched(bool (*run)(void *), void *context,
                                                   bool is_marked, cost *spent, qr_reply *reply)
{
    uintptr_t bottom = stack_bottom, here = (uintptr_t)__builtin_frame_address(0);
    size_t live = qr_heap.peak = qr_heap.live, watch = stack_watched;

    uintptr_t low = watch != 0 && watch < here - bottom ? (here - watch) & ~(uintptr_t)7 : bottom;
    qr_port_take_heap_needed();
    qr_stack_paint(low);
    qr_status status = timed(run, context, is_marked, spent);
    uintptr_t deepest = qr_stack_deepest(low);
    size_t heap_needed = qr_port_take_heap_needed();

    stack_watched = deepest == 0 ? 0 : 2 * (here - deepest) + SPARE_STACK_BYTES;
    if (deepest != 0) {
        uintptr_t base = qr_burst_stack_base != 0 ? qr_burst_stack_base : here;
        qr_reply_number(reply, "stack_peak", base > deepest ? (int64_t)(base - deepest) : 0);
    }
    qr_reply_number(reply, "heap_peak", (int64_t)(qr_heap.peak - live));
    if (heap_needed != 0) {
        qr_reply_number(reply, "heap_needed", (int64_t)heap_needed);
    }
    return status;
}

static void report(const cost *sample, qr_reply *reply)
{
    qr_reply_number(reply, "time_ns", (int64_t)sample->ns);
    if (sample->instructions != 0) {
        qr_reply_number(reply, "instructions", (int64_t)sample->instructions);
    }
    if (sample->cycles != 0) {
        qr_reply_number(reply, "cycles", (int64_t)sample->cycles);
    }
    qr_marker_report(reply, sample->started_ns);
}

qr_status qr_burst_measure(const qr_burst_steps *steps, void *context, uint64_t count,
                           qr_reply *reply)
{
    qr_status status = count == 0 ? QR_BAD_ARGUMENT : QR_OK;
    uint64_t total_ns = 0;
    cost spent = {0};

    for (uint64_t i = 0; i < count && status == QR_OK; i++) {
        bool is_marked = qr_has_marker && i == count - 1;
        if ((status = steps->prepare(context)) != QR_OK) {
            break;
        }
        status = i == 0 ? watched(steps->run, context, is_marked, &spent, reply)
                        : timed(steps->run, context, is_marked, &spent);
        total_ns += spent.ns;
        status = status == QR_OK ? steps->check(context, reply) : status;
    }
    if (status == QR_OK) {
        report(&spent, reply);
        qr_reply_number(reply, "mean_time_ns", (int64_t)(total_ns / count));
    }
    return status;
}
