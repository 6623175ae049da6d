#include "commands.h"

#include "agent/burst.h"
#include "bench.h"
#include "random.h"

static qr_status choose(const qr_command *command, qr_reply *reply)
{
    const char *algorithm = qr_command_text(command, "algorithm");
    (void)reply;

    qr_random_seed(NULL);
    return algorithm == NULL ? QR_BAD_ARGUMENT : qr_bench_choose(algorithm);
}

static qr_status seed(const qr_command *command, qr_reply *reply)
{
    uint8_t bytes[QR_SEED_BYTES];
    size_t length;
    (void)reply;

    if (!qr_command_bytes(command, "hex", bytes, sizeof bytes, &length) || length != sizeof bytes) {
        return QR_BAD_ARGUMENT;
    }
    qr_random_seed(bytes);
    return QR_OK;
}

/* Neither measured nor checked. */
static qr_status run(const qr_command *command, qr_reply *reply)
{
    qr_op op;
    (void)reply;

    return qr_bench_op(command, &op) ? qr_bench_run(op) : QR_BAD_ARGUMENT;
}

qr_status qr_application_close(const qr_command *command, qr_reply *reply)
{
    (void)command;
    (void)reply;
    qr_bench_clear();
    return QR_OK;
}

const qr_error_name qr_application_errors[] = {{0, NULL}};

const qr_verb qr_application_verbs[] = {
    {"choose", choose, false},
    {"seed", seed, false},
    {"run", run, false},
    {"put", qr_buffers_put, false},
    {"get", qr_buffers_get, false},
    {"absorb", qr_buffers_absorb, false},
    {"digest", qr_buffers_digest, false},
    {"marker", qr_marker_open, false},
    {"primitive", qr_trial_primitive, true},
    {"leakage", qr_trial_leakage, false},
    {NULL, NULL, false},
};
