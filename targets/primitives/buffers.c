/* The harness's access to keys and outputs, for checking an implementation. */
#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/sha256.h>

#include "bench.h"
#include "commands.h"

enum { MOST_BYTES_A_LINE = 256 };

static wc_Sha256 transcript;
static bool transcript_is_open;

/* The buffer that the command names, and an offset that is within it. */
static qr_buffer *locate(const qr_command *command, size_t *offset)
{
    static const char *const names[] = {"public", "secret", "output", "message", "recovered"};
    qr_material *all = &qr_bench.material;
    qr_buffer *buffers[] = {&all->public_key, &all->secret_key, &all->output, &all->message,
                            &all->recovered};
    const char *name = qr_command_text(command, "buffer");
    uint64_t number;

    for (size_t i = 0; qr_bench.scheme && name && i < sizeof names / sizeof *names; i++) {
        if (strcmp(name, names[i]) == 0 &&
            qr_command_number(command, "offset", buffers[i]->length, &number)) {
            *offset = (size_t)number;
            return buffers[i];
        }
    }
    return NULL;
}

qr_status qr_buffers_put(const qr_command *command, qr_reply *reply)
{
    size_t offset, length;
    qr_buffer *buffer = locate(command, &offset);
    (void)reply;

    if (buffer == NULL) {
        return QR_BAD_ARGUMENT;
    }
    bool is_signature = buffer == &qr_bench.material.output && !qr_bench_is_kem();
    size_t room = (is_signature ? qr_bench.scheme->output_bytes : buffer->length) - offset;
    if (!qr_command_bytes(command, "hex", buffer->bytes + offset, room, &length)) {
        return QR_BAD_ARGUMENT;
    }
    if (is_signature) {
        buffer->length = offset + length;
    }
    return QR_OK;
}

qr_status qr_buffers_get(const qr_command *command, qr_reply *reply)
{
    size_t offset;
    const qr_buffer *buffer = locate(command, &offset);

    if (buffer == NULL) {
        return QR_BAD_ARGUMENT;
    }
    size_t left = buffer->length - offset;
    qr_reply_number(reply, "length", (int64_t)buffer->length);
    qr_reply_bytes(reply, "hex", buffer->bytes + offset,
                   left < MOST_BYTES_A_LINE ? left : MOST_BYTES_A_LINE);
    return QR_OK;
}

static bool absorb(const void *data, size_t length)
{
    transcript_is_open = transcript_is_open || wc_InitSha256(&transcript) == 0;
    return transcript_is_open && wc_Sha256Update(&transcript, data, (word32)length) == 0;
}

/* A known answer is the hash of a text that holds keys in capital hex. Some keys have megabytes,
 * so the harness sends the text around them and the board fills them in. */
qr_status qr_buffers_absorb(const qr_command *command, qr_reply *reply)
{
    uint8_t text[MOST_BYTES_A_LINE];
    size_t offset, length;
    (void)reply;

    if (qr_command_bytes(command, "hex", text, sizeof text, &length)) {
        return absorb(text, length) ? QR_OK : QR_OUT_OF_MEMORY;
    }
    const qr_buffer *buffer = locate(command, &offset);
    if (buffer == NULL) {
        return QR_BAD_ARGUMENT;
    }
    for (; offset < buffer->length; offset++) {
        static const char digits[] = "0123456789ABCDEF";
        uint8_t byte = buffer->bytes[offset];
        if (!absorb((const char[]){digits[byte >> 4], digits[byte & 15]}, 2)) {
            return QR_OUT_OF_MEMORY;
        }
    }
    return QR_OK;
}

qr_status qr_buffers_digest(const qr_command *command, qr_reply *reply)
{
    uint8_t digest[WC_SHA256_DIGEST_SIZE];
    bool is_done = transcript_is_open && wc_Sha256Final(&transcript, digest) == 0;
    (void)command;

    if (transcript_is_open) {
        wc_Sha256Free(&transcript);
    }
    transcript_is_open = false;
    if (is_done) {
        qr_reply_bytes(reply, "hex", digest, sizeof digest);
    }
    return is_done ? QR_OK : QR_BAD_ARGUMENT;
}
