/* The agent's commands. Each input is tried as it is, and with the checksum that it lacks. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "agent/line.h"

static char sent[2 * QR_LINE_MAX];

void qr_port_console_write(const char *text, size_t length)
{
    strncat(sent, text, length);
}

static void try_line(const char *text, size_t size)
{
    char *line = strndup(text, size), name[8];
    qr_command command;
    uint8_t bytes[8];
    uint64_t number;
    size_t length;

    if (qr_command_parse(&command, line)) {
        assert(!qr_command_number(&command, "size", 256, &number) || number <= 256);
        assert(!qr_command_bytes(&command, "hex", bytes, sizeof bytes, &length) ||
               length <= sizeof bytes);
        assert(!qr_command_copy(&command, "name", name, sizeof name) || strlen(name) < sizeof name);
    }
    free(line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qr_reply reply = {.length =
                          strnlen((const char *)data, size < QR_LINE_MAX ? size : QR_LINE_MAX)};

    try_line((const char *)data, size);
    memcpy(reply.text, data, reply.length);
    sent[0] = '\0';
    qr_reply_send(&reply);
    try_line(sent, strlen(sent) - 1);
    return 0;
}
