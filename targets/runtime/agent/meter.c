#include "meter.h"

#include "heap.h"
#include "qrig/port.h"
#include "stack.h"

void qr_meter_reset_peaks(void)
{
    uintptr_t low, high;

    qr_heap.peak = qr_heap.live;
    qr_port_take_heap_needed();
    qr_port_stack_bounds(&low, &high);
    qr_stack_paint(low);
}

void qr_meter_report_stack(qr_reply *reply)
{
    uintptr_t low, high;

    qr_port_stack_bounds(&low, &high);
    uintptr_t deepest = qr_stack_deepest(low);
    if (deepest != 0) {
        qr_reply_number(reply, "stack_peak", (int64_t)(high - deepest));
    }
}

void qr_meter_report_heap(qr_reply *reply)
{
    size_t heap_needed = qr_port_take_heap_needed();

    qr_reply_number(reply, "heap_peak", (int64_t)qr_heap.peak);
    if (heap_needed != 0) {
        qr_reply_number(reply, "heap_needed", (int64_t)heap_needed);
    }
}
