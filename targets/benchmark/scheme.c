/* Drives a KEM or a signature scheme that has PQClean's api.h. QR_PREFIX starts its names. */
#include <string.h>

#include "api.h"
#include "driver.h"
#include "heap.h"
#include "qrig/benchmark.h"

#define PASTED(prefix, name) prefix##name
#define PREFIXED(prefix, name) PASTED(prefix, name)
#define API(name) PREFIXED(QR_PREFIX, name)

enum { KEYGEN, PRODUCE, CONSUME, OP_COUNT };

#ifdef QR_IS_KEM
enum { OUTPUT_BYTES = API(CRYPTO_CIPHERTEXTBYTES), MESSAGE_BYTES = API(CRYPTO_BYTES) };
static const char *const op_names[] = {"keygen", "encaps", "decaps"};
#else
enum { OUTPUT_BYTES = API(CRYPTO_BYTES), MESSAGE_BYTES = 32 };
static const char *const op_names[] = {"keygen", "sign", "verify"};
#endif

/* On the heap, so that keys which are too large for a board are a finding and not a failed build.
 * A KEM's shared secret takes the place of the message. */
static struct {
    _Alignas(8) uint8_t public_key[API(CRYPTO_PUBLICKEYBYTES)];
    _Alignas(8) uint8_t secret_key[API(CRYPTO_SECRETKEYBYTES)];
    _Alignas(8) uint8_t output[OUTPUT_BYTES];
    _Alignas(8) uint8_t message[MESSAGE_BYTES];
    _Alignas(8) uint8_t recovered[MESSAGE_BYTES];
    size_t output_length;
} *held;

static bool keygen(void *context)
{
    (void)context;
#ifdef QR_IS_KEM
    return API(crypto_kem_keypair)(held->public_key, held->secret_key) == 0;
#else
    return API(crypto_sign_keypair)(held->public_key, held->secret_key) == 0;
#endif
}

static bool produce(void *context)
{
    (void)context;
#ifdef QR_IS_KEM
    return API(crypto_kem_enc)(held->output, held->message, held->public_key) == 0;
#else
    return API(crypto_sign_signature)(held->output, &held->output_length, held->message,
                                      MESSAGE_BYTES, held->secret_key) == 0;
#endif
}

static bool consume(void *context)
{
    (void)context;
#ifdef QR_IS_KEM
    return API(crypto_kem_dec)(held->recovered, held->output, held->secret_key) == 0;
#else
    return API(crypto_sign_verify)(held->output, held->output_length, held->message, MESSAGE_BYTES,
                                   held->public_key) == 0;
#endif
}

static bool (*const volatile operations[])(void *) = {keygen, produce, consume};

/* Spoils what the operation writes, so that an earlier result cannot pass for its own. */
static void lead_up_to(int op)
{
    qr_step = op_names[op];
    if (op == KEYGEN) {
        memset(held->public_key, 0x55, sizeof held->public_key);
        memset(held->secret_key, 0xaa, sizeof held->secret_key);
    } else if (op == PRODUCE) {
        benchmark_random(held->message, MESSAGE_BYTES);
        memset(held->output, 0x55, held->output_length = OUTPUT_BYTES);
    } else {
        benchmark_random(held->recovered, MESSAGE_BYTES);
    }
}

static qr_status unmeasured(int first, int end)
{
    qr_status status = QR_OK;

    for (int op = first; op < end && status == QR_OK; op++) {
        lead_up_to(op);
        status = qr_burst_outcome(operations[op](NULL));
    }
    return status;
}

/* The context of these two steps is the operation. Every sample gets a key pair of its own. */
static qr_status prepare(void *context)
{
    qr_status status = unmeasured(KEYGEN, *(int *)context);

    if (status == QR_OK) {
        lead_up_to(*(int *)context);
    }
    return status == QR_OPERATION_FAILED ? QR_SET_UP_FAILED : status;
}

/* Both ends must agree, and must stop agreeing once their input is changed. */
static qr_status check(void *context, qr_reply *reply)
{
    qr_status status = unmeasured(*(int *)context + 1, OP_COUNT);
    (void)reply;

    if (status != QR_OK) {
        return status == QR_OPERATION_FAILED ? QR_WRONG_RESULT : status;
    }
#ifdef QR_IS_KEM
    bool agreed = memcmp(held->message, held->recovered, MESSAGE_BYTES) == 0;
    held->output[0] ^= 1;
    bool still_agree = consume(NULL) && memcmp(held->message, held->recovered, MESSAGE_BYTES) == 0;
#else
    bool agreed = true;
    held->message[0] ^= 1;
    bool still_agree = consume(NULL);
#endif
    status = qr_burst_outcome(agreed && !still_agree);
    return status == QR_OPERATION_FAILED ? QR_WRONG_RESULT : status;
}

static void report_sizes(int op, qr_reply *reply)
{
    qr_reply_number(reply, "public_key_bytes", sizeof held->public_key);
    qr_reply_number(reply, "secret_key_bytes", sizeof held->secret_key);
    if (op != KEYGEN) {
#ifdef QR_IS_KEM
        qr_reply_number(reply, "ciphertext_bytes", (int64_t)held->output_length);
#else
        qr_reply_number(reply, "signature_bytes", (int64_t)held->output_length);
#endif
    }
}

qr_status qr_driver_measure(const qr_command *command, uint64_t burst, qr_reply *reply)
{
    const char *name = qr_command_text(command, "op");
    int op = KEYGEN;

    while (op < OP_COUNT && (name == NULL || strcmp(name, op_names[op]) != 0)) {
        op++;
    }
    if (op == OP_COUNT) {
        return QR_BAD_ARGUMENT;
    }
    qr_step = "keys";
    if (held == NULL && (held = qr_heap_alloc(sizeof *held)) == NULL) {
        return qr_burst_outcome(false);
    }
    qr_status status =
        qr_burst_measure(&(qr_burst_steps){prepare, operations[op], check}, &op, burst, reply);
    if (status == QR_OK) {
        report_sizes(op, reply);
    }
    return status;
}

void qr_driver_close(void)
{
    qr_heap_free(held);
    held = NULL;
}
