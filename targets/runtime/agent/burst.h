/* Measuring one operation, for an application that NEEDS instruments. */
#ifndef QRIG_BURST_H
#define QRIG_BURST_H

#include "marker.h"

enum { QR_MOST_IN_A_BURST = 10000000 };

/* Each step gets the caller's context. Only `run` is measured. */
typedef struct {
    /* Should spoil what `run` writes, so that an earlier result cannot pass for its own. */
    qr_status (*prepare)(void *context);
    bool (*run)(void *context);
    qr_status (*check)(void *context, qr_reply *reply);
} qr_burst_steps;

/* A `run` may set this to the stack pointer at the call that it measures. stack_peak then starts
 * there, and leaves out the meter's own frames. */
extern uintptr_t qr_burst_stack_base;

/* Call this before the first operation of each kind. It paints the stack, to catch an overflow. */
void qr_burst_reset(void);
/* Takes the steps `count` times, at least once, and stops at the first failure. The last run is the
 * sample. The reply gets time_ns, mean_time_ns and heap_peak, and where the board can tell,
 * instructions, cycles, stack_peak, heap_needed and marked_at_us. */
QR_MUST_CHECK qr_status qr_burst_measure(const qr_burst_steps *steps, void *context, uint64_t count,
                                         qr_reply *reply);
/* The status of an unmeasured call that has just returned `succeeded`. A stack overflow or a failed
 * allocation outranks that, since a library may report one as something else, or not at all. */
QR_MUST_CHECK qr_status qr_burst_outcome(bool succeeded);

#endif
