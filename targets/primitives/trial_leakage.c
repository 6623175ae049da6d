/* Decapsulations or verifications, each at random of a valid input or of one with a bit flipped. */
#include "agent/burst.h"
#include "bench.h"
#include "commands.h"
#include "qrig/port.h"
#include "random.h"

/* As many as one reply holds. */
enum { MOST_IN_A_BATCH = 50, RESULT_BYTES = 6 };

typedef struct {
    uint32_t position;
    uint8_t bit, is_corrupted;
} flip;

/* The two kinds of input take the same steps up to the span: a valid one is flipped by zero. */
static qr_status measure(const flip *choice, uint64_t *cost)
{
    qr_operation *operation = qr_bench.scheme->operations[QR_CONSUME];
    qr_buffer *input = &qr_bench.material.output;
    volatile uint8_t *byte = input->bytes + choice->position % input->length;
    /* A byte's top bit is never flipped, since X25519 ignores the last one of a point. */
    uint8_t mask = (uint8_t)((choice->is_corrupted & 1) << choice->bit % 7);

    qr_bench_spoil(QR_CONSUME);
    *byte ^= mask;
    uint64_t ns = qr_port_now_ns(), instructions = qr_port_instructions();
    bool succeeded = operation(qr_bench.scheme, &qr_bench.material);
    uint64_t instructions_after = qr_port_instructions(), ns_after = qr_port_now_ns();
    *byte ^= mask;

    *cost = instructions_after != 0 ? instructions_after - instructions : ns_after - ns;
    qr_status status = qr_burst_outcome(true);
    if (status != QR_OK) {
        return status;
    }
    bool is_accepted = succeeded && qr_bench_secrets_agree();
    return is_accepted == (mask == 0) ? QR_OK : QR_WRONG_RESULT;
}

/* Each result is a big-endian number: twice the cost, plus one if the input was corrupted. They
 * stop before one that fails. */
qr_status qr_trial_leakage(const qr_command *command, qr_reply *reply)
{
    static uint8_t results[MOST_IN_A_BATCH * RESULT_BYTES];
    flip choices[MOST_IN_A_BATCH];
    uint64_t count, costs[MOST_IN_A_BATCH];
    qr_status status = QR_OK;
    size_t done = 0, length = 0;

    if (qr_bench.scheme == NULL || qr_bench.material.output.length == 0 || qr_random_is_seeded() ||
        !qr_command_number(command, "count", MOST_IN_A_BATCH, &count)) {
        return QR_BAD_ARGUMENT;
    }
    if (qr_bench_is_kem() && (status = qr_bench_run(QR_PRODUCE)) != QR_OK) {
        qr_reply_text(reply, "helper", qr_bench_op_name(QR_PRODUCE));
        return status;
    }
    qr_random((uint8_t *)choices, sizeof choices);
    while (done < count && (status = measure(&choices[done], &costs[done])) == QR_OK) {
        done++;
    }
    for (size_t i = 0; i < done; i++) {
        uint64_t result = costs[i] << 1 | (choices[i].is_corrupted & 1);
        for (size_t left = RESULT_BYTES; left > 0; left--) {
            results[length++] = (uint8_t)(result >> 8 * (left - 1));
        }
    }
    qr_reply_bytes(reply, "results", results, length);
    return status;
}
