/* The primitive trial: a burst of one operation of the chosen algorithm. */
#include "agent/burst.h"
#include "bench.h"
#include "commands.h"
#include "random.h"

static qr_status helping(qr_op op, qr_reply *reply)
{
    qr_status status = qr_bench_run(op);

    if (status == QR_OUT_OF_MEMORY || status == QR_STACK_OVERFLOW) {
        qr_reply_text(reply, "helper", qr_bench_op_name(op));
    }
    return status == QR_OPERATION_FAILED ? QR_WRONG_RESULT : status;
}

/* The context of these three steps is the qr_op. */
static qr_status prepare(void *context)
{
    qr_op op = *(qr_op *)context;

    if (op == QR_PRODUCE && !qr_bench_is_kem()) {
        /* A signer that takes no randomness would otherwise repeat one path. */
        qr_random(qr_bench.material.message.bytes, QR_MESSAGE_BYTES);
    }
    qr_bench_spoil(op);
    return QR_OK;
}

static bool run(void *context)
{
    return qr_bench.scheme->operations[*(qr_op *)context](qr_bench.scheme, &qr_bench.material);
}

/* Carries on from what the operation made, to an accepted signature or to secrets that agree. */
static qr_status check(void *context, qr_reply *reply)
{
    qr_op op = *(qr_op *)context;
    qr_status status = QR_OK;

    while (status == QR_OK && ++op < QR_OP_COUNT) {
        status = helping(op, reply);
    }
    return status == QR_OK && !qr_bench_secrets_agree() ? QR_WRONG_RESULT : status;
}

static void report_sizes(qr_op op, qr_reply *reply)
{
    const qr_material *material = &qr_bench.material;

    qr_reply_number(reply, "public_key_bytes", (int64_t)material->public_key.length);
    qr_reply_number(reply, "secret_key_bytes", (int64_t)material->secret_key.length);
    if (qr_bench_is_kem() || op != QR_KEYGEN) {
        qr_reply_number(reply, qr_bench_is_kem() ? "ciphertext_bytes" : "signature_bytes",
                        (int64_t)material->output.length);
    }
}

qr_status qr_trial_primitive(const qr_command *command, qr_reply *reply)
{
    static const qr_burst_steps steps = {prepare, run, check};
    qr_status status = QR_OK;
    uint64_t burst;
    qr_op op;

    if (!qr_bench_op(command, &op) || qr_random_is_seeded() ||
        !qr_command_number(command, "burst", QR_MOST_IN_A_BURST, &burst) || burst == 0) {
        return QR_BAD_ARGUMENT;
    }
    if (op == QR_CONSUME && qr_bench_is_kem()) {
        status = helping(QR_PRODUCE, reply);
    }
    status = status == QR_OK ? qr_burst_measure(&steps, &op, burst, reply) : status;
    if (status == QR_OK) {
        report_sizes(op, reply);
    }
    return status;
}
