#include "resources.h"

#include <stdio.h>
#include <string.h>

#include "wipe.h"
#include "wire.h"

/* The most that fits in one datagram with room to spare. */
#define MOST_BYTES 1024
#define QUOTE(number) #number
#define AS_TEXT(number) QUOTE(number)

static bool add_number_option(coap_pdu_t *reply, coap_option_num_t option, unsigned value)
{
    uint8_t encoded[4];
    return coap_add_option(reply, option, coap_encode_var_safe(encoded, sizeof encoded, value),
                           encoded) != 0;
}

static void refuse(coap_pdu_t *reply, coap_pdu_code_t code, const char *reason)
{
    coap_pdu_set_code(reply, code);
    coap_add_data(reply, strlen(reason), (const uint8_t *)reason);
}

/* Zero unless the query is exactly "bytes=N", with N in range. */
static size_t requested_size(const coap_string_t *query)
{
    const size_t prefix = sizeof QR_SIZE_QUERY - 1;
    size_t size = 0;

    if (query == NULL || query->length < prefix || memcmp(query->s, QR_SIZE_QUERY, prefix) != 0) {
        return 0;
    }
    for (size_t i = prefix; i < query->length; i++) {
        unsigned digit = (unsigned)(query->s[i] - '0');
        size = size * 10 + digit;
        if (digit > 9 || size > MOST_BYTES) {
            return 0;
        }
    }
    return size;
}

static void get_entropy(coap_resource_t *resource, coap_session_t *session,
                        const coap_pdu_t *request, const coap_string_t *query, coap_pdu_t *reply)
{
    const qr_source *source = coap_resource_get_userdata(resource);
    size_t size = requested_size(query);
    uint8_t bytes[MOST_BYTES];
    (void)session;
    (void)request;

    if (size == 0) {
        refuse(reply, COAP_RESPONSE_CODE_BAD_REQUEST, "use ?bytes=1.." AS_TEXT(MOST_BYTES));
    } else if (!source->read(bytes, size)) {
        refuse(reply, COAP_RESPONSE_CODE_SERVICE_UNAVAILABLE, "the source failed");
    } else {
        /* Max-Age 0 forbids a proxy to give the same bytes to someone else. */
        bool built = add_number_option(reply, COAP_OPTION_CONTENT_FORMAT,
                                       COAP_MEDIATYPE_APPLICATION_OCTET_STREAM) &&
                     add_number_option(reply, COAP_OPTION_MAXAGE, 0) &&
                     coap_add_option(reply, QR_SOURCE_OPTION, strlen(source->label),
                                     (const uint8_t *)source->label) &&
                     coap_add_data(reply, size, bytes);
        coap_pdu_set_code(reply,
                          built ? COAP_RESPONSE_CODE_CONTENT : COAP_RESPONSE_CODE_INTERNAL_ERROR);
    }
    qr_wipe(bytes, size);
}

static void get_source(coap_resource_t *resource, coap_session_t *session,
                       const coap_pdu_t *request, const coap_string_t *query, coap_pdu_t *reply)
{
    const qr_source *source = coap_resource_get_userdata(resource);
    char json[96];
    (void)session;
    (void)request;
    (void)query;

    snprintf(json, sizeof json, "{\"source\":\"%s\",\"quantum\":%s}", source->label,
             source->is_quantum ? "true" : "false");
    bool built =
        add_number_option(reply, COAP_OPTION_CONTENT_FORMAT, COAP_MEDIATYPE_APPLICATION_JSON) &&
        coap_add_data(reply, strlen(json), (const uint8_t *)json);
    coap_pdu_set_code(reply,
                      built ? COAP_RESPONSE_CODE_CONTENT : COAP_RESPONSE_CODE_INTERNAL_ERROR);
}

static bool add(coap_context_t *context, const char *path, coap_method_handler_t get,
                const qr_source *source)
{
    coap_resource_t *resource = coap_resource_init(coap_make_str_const(path), 0);

    if (resource == NULL) {
        return false;
    }
    coap_resource_set_userdata(resource, (void *)source);
    coap_register_request_handler(resource, COAP_REQUEST_GET, get);
    coap_add_resource(context, resource);
    return true;
}

bool qr_resources_add(coap_context_t *context, const qr_source *source)
{
    return add(context, QR_ENTROPY_PATH, get_entropy, source) &&
           add(context, "source", get_source, source);
}
