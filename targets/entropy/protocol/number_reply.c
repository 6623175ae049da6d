/* By hand, because JSON libraries round numbers above 2^53, or allocate. */
#include "number_reply.h"

#include <string.h>

typedef struct {
    const uint8_t *at, *end;
} span;

static bool is(span text, const char *word)
{
    return (size_t)(text.end - text.at) == strlen(word) && memcmp(text.at, word, strlen(word)) == 0;
}

static bool is_one_of(uint8_t letter, const char *letters)
{
    return letter != '\0' && strchr(letters, letter) != NULL;
}

static void skip_space(span *rest)
{
    while (rest->at < rest->end && is_one_of(*rest->at, " \t\r\n")) {
        rest->at++;
    }
}

static bool take(span *rest, uint8_t wanted)
{
    skip_space(rest);
    if (rest->at == rest->end || *rest->at != wanted) {
        return false;
    }
    rest->at++;
    return true;
}

/* After the opening quote. Escapes are stepped over, and left as they are. */
static bool take_string(span *rest, span *text)
{
    text->at = rest->at;
    while (rest->at < rest->end && *rest->at != '"') {
        rest->at += *rest->at == '\\' && rest->end - rest->at > 1 ? 2 : 1;
    }
    text->end = rest->at;
    return take(rest, '"');
}

/* A number, true, false or null. */
static bool take_word(span *rest, span *word)
{
    word->at = rest->at;
    while (rest->at < rest->end && !is_one_of(*rest->at, " \t\r\n,:\"{}[]")) {
        rest->at++;
    }
    word->end = rest->at;
    return word->end > word->at;
}

static bool to_number(span word, uint8_t bytes[8])
{
    uint64_t number = 0;

    for (; word.at < word.end; word.at++) {
        unsigned digit = (unsigned)(*word.at - '0');
        if (digit > 9 || __builtin_mul_overflow(number, 10u, &number) ||
            __builtin_add_overflow(number, digit, &number)) {
            return false;
        }
    }
    for (unsigned i = 0; i < 8; i++) {
        bytes[i] = (uint8_t)(number >> (8 * i));
    }
    return true;
}

static void to_label(span text, char *label, size_t capacity)
{
    size_t length = 0;

    for (; text.at < text.end && length < capacity - 1; text.at++) {
        uint8_t letter = *text.at;
        bool is_safe = (unsigned)((letter | 32) - 'a') < 26 || is_one_of(letter, "0123456789-_.:/");
        label[length++] = is_safe ? (char)letter : '?';
    }
    label[length] = '\0';
}

bool qr_number_reply_parse(qr_number_reply *reply, const uint8_t *text, size_t length)
{
    span rest = {text, text + length}, key, value;
    unsigned numbers = 0, returns = 0;

    *reply = (qr_number_reply){0};
    if (!take(&rest, '{')) {
        return false;
    }
    do {
        if (!take(&rest, '"') || !take_string(&rest, &key) || !take(&rest, ':')) {
            return false;
        }
        bool is_string = take(&rest, '"');
        if (!(is_string ? take_string(&rest, &value) : take_word(&rest, &value))) {
            return false;
        }
        if (is(key, "random_number")) {
            if (is_string || !to_number(value, reply->bytes)) {
                return false;
            }
            numbers++;
        } else if (is(key, "return")) {
            reply->is_error = is_string || !is(value, "0");
            returns++;
        } else if (is(key, "source")) {
            to_label(value, reply->source, sizeof reply->source);
        } else if (is(key, "fallback")) {
            reply->is_fallback = is(value, "true");
        }
    } while (take(&rest, ','));
    bool is_closed = take(&rest, '}');
    skip_space(&rest);
    /* A C program may have sent its terminator along. */
    bool is_all = rest.at == rest.end || (rest.end - rest.at == 1 && *rest.at == '\0');
    return is_closed && is_all && returns == 1 && (reply->is_error || numbers == 1);
}
