#include "bench.h"

#include <string.h>

#include "agent/burst.h"
#include "heap.h"

qr_bench_state qr_bench;

const qr_scheme *qr_scheme_in(const qr_scheme *table, const char *name)
{
    while (table->name != NULL && strcmp(table->name, name) != 0) {
        table++;
    }
    return table->name == NULL ? NULL : table;
}

static bool allocate(qr_buffer *buffer, size_t length)
{
    *buffer = (qr_buffer){qr_heap_alloc(length), length};
    if (buffer->bytes != NULL) {
        memset(buffer->bytes, 0, length);
    }
    return buffer->bytes != NULL;
}

void qr_bench_clear(void)
{
    qr_material *material = &qr_bench.material;

    qr_heap_free(material->public_key.bytes);
    qr_heap_free(material->secret_key.bytes);
    qr_heap_free(material->output.bytes);
    qr_heap_free(material->message.bytes);
    qr_heap_free(material->recovered.bytes);
    qr_bench = (qr_bench_state){0};
    qr_heap.failures = 0;
}

qr_status qr_bench_choose(const char *algorithm)
{
    qr_material *material = &qr_bench.material;

    qr_bench_clear();
    const qr_scheme *scheme = qr_scheme_find(algorithm);
    if (scheme == NULL) {
        return QR_NOT_ENABLED;
    }
    if (!allocate(&material->public_key, scheme->public_bytes) ||
        !allocate(&material->secret_key, scheme->secret_bytes) ||
        !allocate(&material->output, scheme->output_bytes) ||
        !allocate(&material->message,
                  scheme->shared_bytes != 0 ? scheme->shared_bytes : QR_MESSAGE_BYTES) ||
        !allocate(&material->recovered, scheme->shared_bytes)) {
        qr_bench_clear();
        return QR_OUT_OF_MEMORY;
    }
    qr_bench.scheme = scheme;
    qr_burst_reset();
    return QR_OK;
}

bool qr_bench_is_kem(void)
{
    return qr_bench.scheme->shared_bytes != 0;
}

const char *qr_bench_op_name(qr_op op)
{
    static const char *const names[][QR_OP_COUNT] = {{"keygen", "sign", "verify"},
                                                     {"keygen", "encaps", "decaps"}};

    return names[qr_bench_is_kem()][op];
}

bool qr_bench_op(const qr_command *command, qr_op *op)
{
    const char *name = qr_command_text(command, "op");

    for (*op = 0; qr_bench.scheme != NULL && name != NULL && *op < QR_OP_COUNT; ++*op) {
        if (strcmp(name, qr_bench_op_name(*op)) == 0) {
            return true;
        }
    }
    return false;
}

void qr_bench_spoil(qr_op op)
{
    qr_material *material = &qr_bench.material;

    if (op == QR_KEYGEN) {
        memset(material->public_key.bytes, 0x55, material->public_key.length);
        memset(material->secret_key.bytes, 0xaa, material->secret_key.length);
    } else if (op == QR_PRODUCE) {
        material->output.length = qr_bench.scheme->output_bytes;
        memset(material->output.bytes, 0x55, material->output.length);
    } else {
        for (size_t i = 0; i < material->recovered.length; i++) {
            material->recovered.bytes[i] = (uint8_t)~material->message.bytes[i];
        }
    }
}

qr_status qr_bench_run(qr_op op)
{
    qr_bench_spoil(op);
    return qr_burst_outcome(qr_bench.scheme->operations[op](qr_bench.scheme, &qr_bench.material));
}

bool qr_bench_secrets_agree(void)
{
    const qr_material *material = &qr_bench.material;

    return memcmp(material->recovered.bytes, material->message.bytes, material->recovered.length) ==
           0;
}
