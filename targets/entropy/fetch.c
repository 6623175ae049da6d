#include "fetch.h"

#include <stdio.h>
#include <string.h>

#include "number_reply.h"
#include "reply_check.h"
#include "wipe.h"
#include "wire.h"

/* What every request has at least, and what a reply may have besides its bytes. */
enum { LEAST_REQUEST_BYTES = 25, REPLY_OVERHEAD_BYTES = 12 + QR_SOURCE_OPTION_BYTES };

static bool add_text(coap_pdu_t *request, coap_option_num_t option, const char *text)
{
    return coap_add_option(request, option, strlen(text), (const uint8_t *)text) != 0;
}

/* snprintf would be a twentieth of a whole request. */
static bool add_size(coap_pdu_t *request, size_t length)
{
    _Static_assert(QR_FETCH_MIN >= 10 && QR_FETCH_MAX <= 999, "two or three digits");
    char query[sizeof QR_SIZE_QUERY + 3] = QR_SIZE_QUERY, *end = query + sizeof QR_SIZE_QUERY - 1;

    for (size_t place = length < 100 ? 10 : 100; place != 0; place /= 10) {
        *end++ = (char)('0' + length / place % 10);
    }
    return add_text(request, COAP_OPTION_URI_QUERY, query);
}

/* Its path and its query are split into options, as RFC 7252, section 6.4 says. */
static bool add_resource(coap_pdu_t *request, const char *resource, size_t length)
{
    static const char placeholder[] = "{size}";
    coap_option_num_t option = COAP_OPTION_URI_PATH;
    char part[QR_RESOURCE_MAX + 1], *end = part;

    for (const char *at = resource + (resource[0] == '/');; at++) {
        bool is_path = option == COAP_OPTION_URI_PATH;
        if (strncmp(at, placeholder, sizeof placeholder - 1) == 0) {
            end += snprintf(end, sizeof placeholder, "%u", (unsigned)length);
            at += sizeof placeholder - 2;
        } else if (strchr(is_path ? "/?" : "&", *at) == NULL) {
            *end++ = *at;
        } else {
            *end = '\0';
            if (end != part && !add_text(request, option, part)) {
                return false;
            }
            if (*at == '\0') {
                return true;
            }
            option = *at == '?' ? COAP_OPTION_URI_QUERY : option;
            end = part;
        }
    }
}

/* Without it the server would send a large reply in blocks. */
static bool add_padding(coap_pdu_t *request, size_t length)
{
    static const uint8_t zeros[QR_FETCH_MAX / QR_AMPLIFICATION];
    size_t needed = (REPLY_OVERHEAD_BYTES + length + QR_AMPLIFICATION - 1) / QR_AMPLIFICATION;

    return needed <= LEAST_REQUEST_BYTES ||
           coap_add_option(request, QR_PADDING_OPTION, needed - LEAST_REQUEST_BYTES, zeros);
}

bool qr_fetch_add_options(coap_pdu_t *request, const qr_client_config *config, size_t length,
                          bool is_plain)
{
    if (config->is_original_server) {
        return add_text(request, COAP_OPTION_PROXY_URI, QR_ORIGINAL_ORIGIN "/random_number/8");
    }
    if (config->resource != NULL) {
        return add_resource(request, config->resource, length) &&
               (!is_plain || add_padding(request, length));
    }
    return add_text(request, COAP_OPTION_URI_PATH, QR_ENTROPY_PATH) && add_size(request, length) &&
           (!config->is_mixed_path || add_text(request, COAP_OPTION_URI_QUERY, QR_MIXED_QUERY)) &&
           (!is_plain || add_padding(request, length));
}

/* The label ends up on the console, so nothing that could break a line gets through. */
static void copy_source_label(qr_client *client, const coap_pdu_t *reply)
{
    coap_opt_iterator_t iterator;
    const coap_opt_t *option = coap_check_option(reply, QR_SOURCE_OPTION, &iterator);
    size_t length = option == NULL ? 0 : coap_opt_length(option);

    if (length >= sizeof client->source) {
        length = sizeof client->source - 1;
    }
    for (size_t i = 0; i < length; i++) {
        char letter = (char)coap_opt_value(option)[i];
        client->source[i] = letter > '*' && letter <= 'z' ? letter : '?';
    }
    client->source[length] = '\0';
}

static qr_status take_bytes(qr_client *client, const uint8_t *bytes, size_t length)
{
    if (!qr_reply_is_plausible(bytes, length)) {
        return QR_BAD_ENTROPY;
    }
    memcpy(client->internal.reply, bytes, client->internal.reply_length);
    return QR_OK;
}

static qr_status take_number(qr_client *client, const uint8_t *json, size_t length)
{
    qr_number_reply parsed;
    qr_status status = QR_ERROR_REPLY;

    if (!qr_number_reply_parse(&parsed, json, length)) {
        status = QR_MALFORMED_REPLY;
    } else if (parsed.is_error) {
        /* Older servers report a failed source under a 2.05. */
        client->detail = 205;
    } else {
        /* One reply from a fallback marks the whole fetch. */
        if (strstr(client->source, "fallback") == NULL) {
            bool needs_mark = parsed.is_fallback && strstr(parsed.source, "fallback") == NULL;
            snprintf(client->source, sizeof client->source, "%s%s", parsed.source,
                     needs_mark ? "+fallback" : "");
        }
        status = take_bytes(client, parsed.bytes, sizeof parsed.bytes);
    }
    qr_wipe(&parsed, sizeof parsed);
    return status;
}

qr_status qr_fetch_take_reply(qr_client *client, const coap_pdu_t *reply)
{
    coap_pdu_code_t code = coap_pdu_get_code(reply);
    const uint8_t *payload = (const uint8_t *)"";
    size_t length = 0;

    if (code != COAP_RESPONSE_CODE_CONTENT) {
        client->detail = 100 * (code >> 5) + (code & 31);
        return QR_ERROR_REPLY;
    }
    bool has_payload = coap_get_data(reply, &length, &payload);
    if (has_payload && client->internal.config->is_original_server) {
        return take_number(client, payload, length);
    }
    copy_source_label(client, reply);
    if (!has_payload || length != client->internal.reply_length) {
        client->detail = (int)length;
        return QR_WRONG_LENGTH;
    }
    return take_bytes(client, payload, length);
}
