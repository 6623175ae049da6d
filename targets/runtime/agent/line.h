/* Console lines: "@SEQUENCE WORD key=value ... *CRC32". docs/firmware.md has the protocol. */
#ifndef QRIG_LINE_H
#define QRIG_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { QR_LINE_MAX = 896, QR_MOST_ARGUMENTS = 20 };

typedef struct {
    uint32_t sequence;
    const char *verb;
    const char *arguments[QR_MOST_ARGUMENTS];
    size_t argument_count;
} qr_command;

typedef struct {
    char text[QR_LINE_MAX];
    size_t length;
} qr_reply;

/* Checks a line and splits it in place. The command points into the line. */
bool qr_command_parse(qr_command *command, char *line);
/* NULL if the argument is missing. */
const char *qr_command_text(const qr_command *command, const char *key);
/* These fail if the argument is missing, malformed or out of range. */
bool qr_command_number(const qr_command *command, const char *key, uint64_t most, uint64_t *value);
/* In the text, %XX stands for a byte, so that it can hold spaces. */
bool qr_command_copy(const qr_command *command, const char *key, char *out, size_t capacity);
bool qr_command_bytes(const qr_command *command, const char *key, uint8_t *out, size_t capacity,
                      size_t *length);

void qr_reply_begin(qr_reply *reply, uint32_t sequence, const char *word);
/* Leaves the field out if the text is NULL or empty. */
void qr_reply_text(qr_reply *reply, const char *key, const char *text);
/* Fields that are already written as "key=value key=value". */
void qr_reply_fields(qr_reply *reply, const char *fields);
void qr_reply_number(qr_reply *reply, const char *key, int64_t value);
void qr_reply_bytes(qr_reply *reply, const char *key, const uint8_t *bytes, size_t length);
/* Sending again repeats the same line. */
void qr_reply_send(const qr_reply *reply);

#endif
