/* Drives the three functions of qrig/benchmark.h. */
#include "driver.h"
#include "qrig/benchmark.h"

enum { CLEAR_OF_THE_METER = 512 };

typedef struct {
    size_t size;
    const void *result;
} sample;

/* Even link-time optimisation cannot look through these, so no work moves across the clock. */
static const void *(*volatile const timed_call)(void) = benchmark_run;
static bool (*volatile const checking_call)(const void *) = benchmark_check;

static qr_status prepare(void *context)
{
    qr_step = "benchmark_set_up";
    qr_status status = qr_burst_outcome(benchmark_set_up(((sample *)context)->size));

    if (status == QR_OK) {
        qr_step = "benchmark_run";
    }
    return status == QR_OPERATION_FAILED ? QR_SET_UP_FAILED : status;
}

static bool run(void *context)
{
    /* The call starts below all that the meter itself touches, so even a few bytes show. */
    qr_burst_stack_base = (uintptr_t)__builtin_alloca(CLEAR_OF_THE_METER);
    return (((sample *)context)->result = timed_call()) != NULL;
}

static qr_status check(void *context, qr_reply *reply)
{
    (void)reply;
    qr_step = "benchmark_check";
    qr_status status = qr_burst_outcome(checking_call(((sample *)context)->result));

    return status == QR_OPERATION_FAILED ? QR_WRONG_RESULT : status;
}

qr_status qr_driver_measure(const qr_command *command, uint64_t burst, qr_reply *reply)
{
    static const qr_burst_steps steps = {prepare, run, check};
    uint64_t size;

    if (!qr_command_number(command, "size", SIZE_MAX, &size)) {
        return QR_BAD_ARGUMENT;
    }
    return qr_burst_measure(&steps, &(sample){(size_t)size, NULL}, burst, reply);
}

void qr_driver_close(void)
{
}
