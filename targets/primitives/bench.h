/* The chosen algorithm with its buffers, and running its operations. */
#ifndef QRIG_BENCH_H
#define QRIG_BENCH_H

#include "agent/line.h"
#include "qrig/status.h"
#include "implementation.h"

/* As in the first of NIST's known answers. */
enum { QR_MESSAGE_BYTES = 33 };

typedef struct {
    const qr_scheme *scheme; /* NULL until one is chosen */
    qr_material material;
} qr_bench_state;

extern qr_bench_state qr_bench;

qr_status qr_bench_choose(const char *algorithm);
void qr_bench_clear(void);
bool qr_bench_is_kem(void);
/* Reads the argument `op`. False if no algorithm is chosen, or it has no such operation. */
bool qr_bench_op(const qr_command *command, qr_op *op);
const char *qr_bench_op_name(qr_op op);

/* Spoils what the operation will write, so that an earlier result cannot pass for its own. */
void qr_bench_spoil(qr_op op);
/* Spoils, runs and judges, without measuring. */
qr_status qr_bench_run(qr_op op);
bool qr_bench_secrets_agree(void);

#endif
