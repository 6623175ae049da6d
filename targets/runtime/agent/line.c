#include "line.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qrig/port.h"

#define TRAILER_FORMAT " *%08lx"
enum { TRAILER_LENGTH = 10 };

/* CRC-32 as in zlib. wolfSSL has none, and a table would cost a kilobyte. */
static unsigned long checksum(const char *text, size_t length)
{
    uint32_t crc = UINT32_MAX;

    for (size_t i = 0; i < length; i++) {
        crc ^= (uint8_t)text[i];
        for (int bit = 0; bit < 8; bit++) {
            crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320u : 0);
        }
    }
    return (uint32_t)~crc;
}

static bool parse_decimal(const char *text, uint64_t most, uint64_t *value)
{
    *value = 0;
    if (text == NULL || *text == '\0') {
        return false;
    }
    for (; *text != '\0'; text++) {
        unsigned digit = (unsigned)(*text - '0');
        if (digit > 9 || digit > most || *value > (most - digit) / 10) {
            return false;
        }
        *value = *value * 10 + digit;
    }
    return true;
}

static char *next_word(char **rest)
{
    char *word = *rest;

    if (word != NULL && (*rest = strchr(word, ' ')) != NULL) {
        *(*rest)++ = '\0';
    }
    return word;
}

bool qr_command_parse(qr_command *command, char *line)
{
    char expected[TRAILER_LENGTH + 1];
    size_t length = strlen(line);
    uint64_t sequence;

    if (line[0] != '@' || length <= TRAILER_LENGTH) {
        return false;
    }
    length -= TRAILER_LENGTH;
    snprintf(expected, sizeof expected, TRAILER_FORMAT, checksum(line, length));
    if (strcmp(line + length, expected) != 0) {
        return false;
    }
    line[length] = '\0';

    char *rest = line + 1;
    if (!parse_decimal(next_word(&rest), UINT32_MAX, &sequence) || rest == NULL) {
        return false;
    }
    command->sequence = (uint32_t)sequence;
    command->verb = next_word(&rest);
    command->argument_count = 0;
    while (rest != NULL && command->argument_count < QR_MOST_ARGUMENTS) {
        command->arguments[command->argument_count++] = next_word(&rest);
    }
    return rest == NULL;
}

const char *qr_command_text(const qr_command *command, const char *key)
{
    size_t length = strlen(key);

    for (size_t i = 0; i < command->argument_count; i++) {
        const char *argument = command->arguments[i];
        if (strncmp(argument, key, length) == 0 && argument[length] == '=') {
            return argument + length + 1;
        }
    }
    return NULL;
}

bool qr_command_number(const qr_command *command, const char *key, uint64_t most, uint64_t *value)
{
    return parse_decimal(qr_command_text(command, key), most, value);
}

static const char hex_digits[] = "0123456789abcdefABCDEF";

static uint8_t byte_at(const char *hex)
{
    return (uint8_t)strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16);
}

bool qr_command_copy(const qr_command *command, const char *key, char *out, size_t capacity)
{
    const char *text = qr_command_text(command, key);

    for (size_t i = 0; text != NULL && i < capacity; i++) {
        bool is_escape = text[0] == '%' && strspn(text + 1, hex_digits) >= 2;
        if ((out[i] = is_escape ? (char)byte_at(text + 1) : text[0]) == '\0') {
            return !is_escape;
        }
        text += is_escape ? 3 : 1;
    }
    out[0] = '\0';
    return false;
}

bool qr_command_bytes(const qr_command *command, const char *key, uint8_t *out, size_t capacity,
                      size_t *length)
{
    const char *hex = qr_command_text(command, key);
    size_t digits = hex == NULL ? 0 : strspn(hex, "0123456789abcdef");

    if (hex == NULL || hex[digits] != '\0' || digits % 2 != 0 || digits / 2 > capacity) {
        return false;
    }
    *length = digits / 2;
    for (size_t i = 0; i < *length; i++) {
        out[i] = byte_at(hex + 2 * i);
    }
    return true;
}

static void append(qr_reply *reply, const char *text)
{
    size_t length = strlen(text);

    /* Every field is bounded, so this is a bug. A cut line would carry a wrong number. */
    if (length > sizeof reply->text - reply->length) {
        abort();
    }
    memcpy(reply->text + reply->length, text, length);
    reply->length += length;
}

/* By hand because small C libraries leave 64-bit numbers out of printf. */
static void append_number(qr_reply *reply, int64_t value)
{
    char digits[21] = {0};
    char *first = digits + sizeof digits - 1;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;

    do {
        *--first = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude != 0);
    if (value < 0) {
        *--first = '-';
    }
    append(reply, first);
}

static void append_key(qr_reply *reply, const char *key)
{
    append(reply, " ");
    append(reply, key);
    append(reply, "=");
}

void qr_reply_begin(qr_reply *reply, uint32_t sequence, const char *word)
{
    reply->length = 0;
    append(reply, "@");
    append_number(reply, sequence);
    append(reply, " ");
    append(reply, word);
}

void qr_reply_text(qr_reply *reply, const char *key, const char *text)
{
    if (text != NULL && text[0] != '\0') {
        append_key(reply, key);
        append(reply, text);
    }
}

void qr_reply_fields(qr_reply *reply, const char *fields)
{
    append(reply, " ");
    append(reply, fields);
}

void qr_reply_number(qr_reply *reply, const char *key, int64_t value)
{
    append_key(reply, key);
    append_number(reply, value);
}

void qr_reply_bytes(qr_reply *reply, const char *key, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";

    append_key(reply, key);
    for (size_t i = 0; i < length; i++) {
        append(reply, (const char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15], '\0'});
    }
}

void qr_reply_send(const qr_reply *reply)
{
    char trailer[TRAILER_LENGTH + 2];

    snprintf(trailer, sizeof trailer, TRAILER_FORMAT "\n", checksum(reply->text, reply->length));
    qr_port_console_write(reply->text, reply->length);
    qr_port_console_write(trailer, TRAILER_LENGTH + 1);
}
