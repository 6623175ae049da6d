#include "../library/sum.h"
#include "agent/burst.h"

enum { WRONG_SUM = QR_FIRST_OWN_ERROR };

const qr_error_name qr_application_errors[] = {{WRONG_SUM, "wrong-sum"}, {0, NULL}};

static uint64_t expected;

static qr_status prepare(void *sum)
{
    *(unsigned *)sum = 0;
    return QR_OK;
}

static bool run(void *sum)
{
    *(unsigned *)sum = sum_up_to(ROUNDS);
    return true;
}

static qr_status check(void *sum, qr_reply *reply)
{
    (void)reply;
    return *(unsigned *)sum == expected ? QR_OK : WRONG_SUM;
}

static qr_status measure(const qr_command *command, qr_reply *reply)
{
    static const qr_burst_steps steps = {prepare, run, check};
    unsigned sum;

    if (!qr_command_number(command, "expected", UINT32_MAX, &expected)) {
        return QR_BAD_ARGUMENT;
    }
    qr_burst_reset();
    return qr_burst_measure(&steps, &sum, 3, reply);
}

qr_status qr_application_close(const qr_command *command, qr_reply *reply)
{
    (void)command;
    (void)reply;
    return QR_OK;
}

const qr_verb qr_application_verbs[] = {{"sum", measure, true}, {NULL, NULL, false}};
