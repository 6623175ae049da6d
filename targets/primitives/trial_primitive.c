/* A burst of one operation. Each is timed and then checked, and the last one is the sample.
 *
 * Memory is watched in the first one, so that painting the stack does not empty the caches just
 * before the sample of a quick operation. */
#include "agent/stack.h"
#include "bench.h"
#include "commands.h"
#include "heap.h"
#include "qrig/instruments.h"
#include "qrig/port.h"
#include "random.h"

enum { MOST_IN_A_BURST = 10000000, SPARE_STACK_BYTES = 64 * 1024 };

typedef struct {
    uint64_t started_ns, ns, instructions, cycles;
} cost;

static bool has_marker;

qr_status qr_marker_open(const qr_command *command, qr_reply *reply)
{
    uint64_t chip, pin;

    if (!qr_command_number(command, "chip", UINT8_MAX, &chip) ||
        !qr_command_number(command, "pin", UINT16_MAX, &pin)) {
        return QR_BAD_ARGUMENT;
    }
    int error = qr_port_marker_open((unsigned)chip, (unsigned)pin);
    qr_reply_number(reply, "detail", error);
    has_marker = error == 0;
    return has_marker ? QR_OK : QR_BAD_ARGUMENT;
}

static qr_status timed(qr_op op, bool is_marked, cost *spent)
{
    qr_operation *operation = qr_bench.scheme->operations[op];

    if (is_marked) {
        qr_port_marker_set(true);
    }
    uint64_t cycles = qr_port_cycles();
    spent->started_ns = qr_port_now_ns();
    uint64_t instructions = qr_port_instructions();
    bool succeeded = operation(qr_bench.scheme, &qr_bench.material);
    spent->instructions = qr_port_instructions() - instructions;
    spent->ns = qr_port_now_ns() - spent->started_ns;
    uint64_t cycles_after = qr_port_cycles();
    if (is_marked) {
        qr_port_marker_set(false);
    }
    spent->cycles = cycles != 0 && cycles_after != 0 ? cycles_after - cycles : 0;
    return qr_bench_outcome(succeeded);
}

__attribute__((noinline)) static qr_status watched(qr_op op, bool is_marked, cost *spent,
                                                   qr_reply *reply)
{
    uintptr_t bottom, top, here = (uintptr_t)__builtin_frame_address(0);
    size_t live = qr_heap.peak = qr_heap.live, watch = qr_bench.stack_watched;

    qr_port_stack_bounds(&bottom, &top);
    uintptr_t low = watch != 0 && watch < here - bottom ? (here - watch) & ~(uintptr_t)7 : bottom;
    qr_port_take_heap_needed();
    qr_stack_paint(low);
    qr_status status = timed(op, is_marked, spent);
    uintptr_t deepest = qr_stack_deepest(low);
    size_t heap_needed = qr_port_take_heap_needed();

    qr_bench.stack_watched = deepest == 0 ? 0 : 2 * (here - deepest) + SPARE_STACK_BYTES;
    if (deepest != 0) {
        qr_reply_number(reply, "stack_peak", (int64_t)(here - deepest));
    }
    qr_reply_number(reply, "heap_peak", (int64_t)(qr_heap.peak - live));
    if (heap_needed != 0) {
        qr_reply_number(reply, "heap_needed", (int64_t)heap_needed);
    }
    return deepest == 0 && low == bottom ? QR_STACK_OVERFLOW : status;
}

static qr_status helping(qr_op op, qr_reply *reply)
{
    qr_status status = qr_bench_run(op);

    if (status == QR_OUT_OF_MEMORY) {
        qr_reply_text(reply, "helper", qr_bench_op_name(op));
    }
    return status == QR_OPERATION_FAILED ? QR_WRONG_RESULT : status;
}

/* Carries on from what the operation made, to an accepted signature or to secrets that agree. */
static qr_status check(qr_op op, qr_reply *reply)
{
    qr_status status = QR_OK;

    while (status == QR_OK && ++op < QR_OP_COUNT) {
        status = helping(op, reply);
    }
    return status == QR_OK && !qr_bench_secrets_agree() ? QR_WRONG_RESULT : status;
}

static void report(qr_op op, const cost *sample, qr_reply *reply)
{
    const qr_material *material = &qr_bench.material;

    qr_reply_number(reply, "time_ns", (int64_t)sample->ns);
    if (sample->instructions != 0) {
        qr_reply_number(reply, "instructions", (int64_t)sample->instructions);
    }
    if (sample->cycles != 0) {
        qr_reply_number(reply, "cycles", (int64_t)sample->cycles);
    }
    if (has_marker) {
        qr_reply_number(reply, "marked_at_us", (int64_t)(sample->started_ns / 1000));
    }
    qr_reply_number(reply, "public_key_bytes", (int64_t)material->public_key.length);
    qr_reply_number(reply, "secret_key_bytes", (int64_t)material->secret_key.length);
    if (qr_bench_is_kem() || op != QR_KEYGEN) {
        qr_reply_number(reply, qr_bench_is_kem() ? "ciphertext_bytes" : "signature_bytes",
                        (int64_t)material->output.length);
    }
}

qr_status qr_trial_primitive(const qr_command *command, qr_reply *reply)
{
    uint64_t burst, total_ns = 0;
    qr_status status = QR_OK;
    cost spent = {0};
    qr_op op;

    if (!qr_bench_op(command, &op) || qr_random_is_seeded() ||
        !qr_command_number(command, "burst", MOST_IN_A_BURST, &burst) || burst == 0) {
        return QR_BAD_ARGUMENT;
    }
    if (op == QR_CONSUME && qr_bench_is_kem()) {
        status = helping(QR_PRODUCE, reply);
    }
    for (uint64_t i = 0; i < burst && status == QR_OK; i++) {
        bool is_marked = has_marker && i == burst - 1;
        if (op == QR_PRODUCE && !qr_bench_is_kem()) {
            /* A signer that takes no randomness would otherwise repeat one path. */
            qr_random(qr_bench.material.message.bytes, QR_MESSAGE_BYTES);
        }
        qr_bench_spoil(op);
        status = i == 0 ? watched(op, is_marked, &spent, reply) : timed(op, is_marked, &spent);
        total_ns += spent.ns;
        status = status == QR_OK ? check(op, reply) : status;
    }
    if (status == QR_OK) {
        report(op, &spent, reply);
        qr_reply_number(reply, "mean_time_ns", (int64_t)(total_ns / burst));
    }
    return status;
}
