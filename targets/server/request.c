#include "request.h"

#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "wire.h"

enum { LARGEST_NUMBER = 100000000, FULL_QUALITY = 1000 };

qr_text qr_text_of(const char *terminated)
{
    return (qr_text){terminated == NULL ? "" : terminated,
                     terminated == NULL ? 0 : strlen(terminated)};
}

static bool is(qr_text text, const char *word)
{
    return text.length == strlen(word) && memcmp(text.at, word, text.length) == 0;
}

static bool is_in_any_case(qr_text text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.at, word, text.length) == 0;
}

static bool skip(qr_text *text, const char *prefix)
{
    size_t length = strlen(prefix);

    if (text->length < length || memcmp(text->at, prefix, length) != 0) {
        return false;
    }
    *text = (qr_text){text->at + length, text->length - length};
    return true;
}

/* Takes what comes before the separator off the text, and the separator too. */
static qr_text take_until(qr_text *text, char separator)
{
    const char *found = text->length == 0 ? NULL : memchr(text->at, separator, text->length);
    qr_text first = {text->at, found == NULL ? text->length : (size_t)(found - text->at)};
    size_t taken = first.length + (found != NULL);

    *text = (qr_text){text->at + taken, text->length - taken};
    return first;
}

static qr_text trimmed(qr_text text)
{
    while (skip(&text, " ") || skip(&text, "\t")) {
    }
    while (text.length > 0 && memchr(" \t", text.at[text.length - 1], 2) != NULL) {
        text.length--;
    }
    return text;
}

/* Zero unless it is all digits, and not huge. */
static size_t number_in(qr_text text)
{
    size_t number = 0;

    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = (unsigned)(text.at[i] - '0');
        number = 10 * number + digit;
        if (digit > 9 || number > LARGEST_NUMBER) {
            return 0;
        }
    }
    return number;
}

qr_request qr_request_for(qr_text path)
{
    static const char *const paths[] = {
        [QR_ROUTE_ENTROPY] = QR_ENTROPY_PATH,  [QR_ROUTE_SOURCE] = "source",
        [QR_ROUTE_HEALTH] = "healthz",         [QR_ROUTE_METRICS] = "metrics",
        [QR_ROUTE_LINKS] = ".well-known/core",
    };

    if (skip(&path, "random_number/")) {
        return (qr_request){.route = QR_ROUTE_NUMBER, .bytes = number_in(path), .has_bytes = true};
    }
    for (size_t route = 0; route < sizeof paths / sizeof *paths; route++) {
        if (paths[route] != NULL && is(path, paths[route])) {
            return (qr_request){.route = (qr_route)route};
        }
    }
    return (qr_request){.route = QR_ROUTE_UNKNOWN};
}

void qr_request_add(qr_request *request, qr_text key, qr_text value)
{
    if (is(key, "bytes") && !request->has_bytes) {
        request->has_bytes = true;
        request->bytes = number_in(value);
    } else if (is(key, "path") && !request->has_path &&
               (is(value, "direct") || is(value, "mixed"))) {
        request->has_path = true;
        request->path = is(value, "mixed") ? QR_MIXED : QR_DIRECT;
    } else {
        /* A mistyped path must not be served from the other one. */
        request->is_malformed = true;
    }
}

void qr_request_add_query(qr_request *request, qr_text query)
{
    while (query.length > 0) {
        qr_text value = take_until(&query, '&');
        qr_text key = take_until(&value, '=');
        qr_request_add(request, key, value);
    }
}

const char *qr_request_complaint(const qr_request *request, size_t most_bytes)
{
    if (request->route != QR_ROUTE_ENTROPY && request->route != QR_ROUTE_NUMBER) {
        return NULL;
    }
    if (request->is_malformed) {
        return "use bytes=N and path=direct|mixed, once each";
    }
    if (request->route == QR_ROUTE_NUMBER) {
        return request->bytes >= 1 && request->bytes <= QR_NUMBER_BYTES ? NULL
                                                                        : "ask for 1 to 8 bytes";
    }
    if (request->bytes > most_bytes) {
        return "that is over this server's limit";
    }
    return request->bytes == 0 ? "use ?bytes=N, from 1 to the limit" : NULL;
}

bool qr_request_from_uri(qr_request *request, qr_text uri, const char *origin)
{
    if (origin == NULL || !skip(&uri, origin) || !skip(&uri, "/")) {
        return false;
    }
    *request = qr_request_for(take_until(&uri, '?'));
    qr_request_add_query(request, uri);
    return true;
}

/* In thousandths (RFC 9110, 12.4.2). */
static unsigned quality_in(qr_text parameters)
{
    while (parameters.length > 0) {
        qr_text value = take_until(&parameters, ';');

        if (is_in_any_case(trimmed(take_until(&value, '=')), "q")) {
            qr_text fraction = trimmed(value);
            unsigned quality = number_in(take_until(&fraction, '.')) > 0 ? FULL_QUALITY : 0;

            for (size_t i = 0, scale = 100;
                 quality < FULL_QUALITY && i < fraction.length && scale > 0; i++, scale /= 10) {
                quality += (unsigned)(scale * number_in((qr_text){fraction.at + i, 1}));
            }
            return quality;
        }
    }
    return FULL_QUALITY;
}

/* The most specific range that covers a type decides its quality, and breaks a tie. */
static unsigned preference_for(qr_text accept, const char *type)
{
    const char *const ranges[] = {"*/*", "application/*", type};
    unsigned quality = 0, specificity = 0;

    while (accept.length > 0) {
        qr_text parameters = take_until(&accept, ',');
        qr_text range = trimmed(take_until(&parameters, ';'));

        for (unsigned i = specificity; i < sizeof ranges / sizeof *ranges; i++) {
            if (is_in_any_case(range, ranges[i])) {
                quality = quality_in(parameters);
                specificity = i + 1;
            }
        }
    }
    return quality == 0 ? 0 : 4 * quality + specificity;
}

qr_format qr_format_for(qr_text accept)
{
    unsigned raw = preference_for(accept, "application/octet-stream");
    unsigned json = preference_for(accept, "application/json");

    if (trimmed(accept).length == 0 || (raw > 0 && raw >= json)) {
        return QR_RAW_BYTES;
    }
    return json > 0 ? QR_JSON : QR_NOT_ACCEPTABLE;
}
