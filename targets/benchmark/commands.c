#include "driver.h"
#include "qrig/instruments.h"

const char *volatile qr_step;
jmp_buf qr_on_exit;

static qr_status measure(const qr_command *command, uint64_t burst, qr_reply *reply)
{
    if (setjmp(qr_on_exit) == 0) {
        return qr_driver_measure(command, burst, reply);
    }
    qr_port_marker_set(false);
    /* Much code exits when an allocation fails, and that is the better thing to report. */
    qr_status status = qr_burst_outcome(true);
    return status == QR_OK ? QR_EXITED : status;
}

static qr_status qr_trial_benchmark(const qr_command *command, qr_reply *reply)
{
    uint64_t burst;

    if (!qr_command_number(command, "burst", QR_MOST_IN_A_BURST, &burst)) {
        return QR_BAD_ARGUMENT;
    }
    qr_status status = measure(command, burst, reply);
    if (status != QR_OK) {
        qr_reply_text(reply, "step", qr_step);
    }
    return status;
}

static qr_status begin(const qr_command *command, qr_reply *reply)
{
    (void)command;
    (void)reply;
    qr_keep_stand_ins();
    qr_burst_reset();
    return QR_OK;
}

qr_status qr_application_close(const qr_command *command, qr_reply *reply)
{
    (void)command;
    (void)reply;
    qr_driver_close();
    return QR_OK;
}

const qr_error_name qr_application_errors[] = {
    {QR_SET_UP_FAILED, "set-up-failed"},
    {QR_EXITED, "exited"},
    {0, NULL},
};

const qr_verb qr_application_verbs[] = {
    {"begin", begin, false},
    {"marker", qr_marker_open, false},
    {"benchmark", qr_trial_benchmark, true},
    {NULL, NULL, false},
};
