/* The command "checksum method=NAME length=N", which takes one sample. */
#include <string.h>

#include "agent/burst.h"
#include "qrig/entropy.h"

typedef struct {
    uint32_t (*method)(const uint8_t *data, size_t length);
    uint32_t known_answer; /* for the text "123456789" */
    size_t length;
    uint32_t result;
} job;

static uint8_t message[4096];

static uint32_t crc32(const uint8_t *data, size_t length)
{
    uint32_t crc = UINT32_MAX;

    for (size_t bit = 0; bit < 8 * length; bit++) {
        crc ^= bit % 8 == 0 ? data[bit / 8] : 0;
        crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
    }
    return ~crc;
}

static uint32_t adler32(const uint8_t *data, size_t length)
{
    uint32_t low = 1, high = 0;

    for (size_t i = 0; i < length; i++) {
        low = (low + data[i]) % 65521;
        high = (high + low) % 65521;
    }
    return high << 16 | low;
}

static qr_status prepare(void *context)
{
    qr_entropy_get_best_effort(message, ((job *)context)->length);
    return QR_OK;
}

static bool run(void *context)
{
    job *it = context;

    it->result = it->method(message, it->length);
    return true;
}

static qr_status check(void *context, qr_reply *reply)
{
    const job *it = context;
    bool is_right = it->method((const uint8_t *)"123456789", 9) == it->known_answer &&
                    it->method(message, it->length) == it->result;

    qr_reply_number(reply, "bytes_read", (int64_t)it->length);
    return is_right ? QR_OK : QR_WRONG_RESULT;
}

static qr_status checksum(const qr_command *command, qr_reply *reply)
{
    const char *method = qr_command_text(command, "method");
    uint64_t length;

    if (method == NULL || !qr_command_number(command, "length", sizeof message, &length)) {
        return QR_BAD_ARGUMENT;
    }
    job it = strcmp(method, "crc32") == 0 ? (job){crc32, 0xcbf43926u, (size_t)length, 0}
                                          : (job){adler32, 0x091e01deu, (size_t)length, 0};
    qr_burst_reset();
    return qr_burst_measure(&(qr_burst_steps){prepare, run, check}, &it, 1, reply);
}

qr_status qr_application_close(const qr_command *command, qr_reply *reply)
{
    (void)command;
    (void)reply;
    return QR_OK;
}

const qr_error_name qr_application_errors[] = {{0, NULL}};
const qr_verb qr_application_verbs[] = {{"checksum", checksum, true}, {NULL, NULL, false}};
