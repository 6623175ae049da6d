/* The CoAP resources. */
#include "resources.h"

#include <string.h>

#include "wipe.h"
#include "wire.h"
#include "worker.h"

/* The wait is short, because this worker's other clients wait too. */
enum { SOURCE_WAIT_MS = 20 };

#define SOURCE_FAILED "the source has failed or is exhausted"

static const char links[] = "</entropy>;rt=\"entropy\";ct=42,</source>;ct=50,</healthz>;ct=50";

static qr_text text_of(const coap_opt_t *option)
{
    return (qr_text){(const char *)coap_opt_value(option), coap_opt_length(option)};
}

static const coap_opt_t *option_of(const qr_exchange *exchange, coap_option_num_t number)
{
    coap_opt_iterator_t iterator;

    return coap_check_option(exchange->request, number, &iterator);
}

static bool accepts(const qr_exchange *exchange, unsigned content_format)
{
    const coap_opt_t *wanted = option_of(exchange, COAP_OPTION_ACCEPT);

    if (wanted != NULL &&
        coap_decode_var_bytes(coap_opt_value(wanted), coap_opt_length(wanted)) != content_format) {
        qr_exchange_refuse(exchange, 406, "", 0);
        return false;
    }
    return true;
}

/* Every block is a new draw, so nothing is kept, and asking again never gives the same bytes. */
static void give_entropy(const qr_exchange *exchange, const qr_request *request)
{
    uint8_t bytes[QR_LARGEST_BLOCK];
    qr_origin origin;
    qr_block block;

    if (!accepts(exchange, COAP_MEDIATYPE_APPLICATION_OCTET_STREAM) ||
        !qr_exchange_choose_block(exchange, request->bytes, QR_SOURCE_OPTION_BYTES, &block) ||
        !qr_exchange_admit(exchange, block.offset == 0, block.length)) {
        return;
    }
    if (qr_service_draw(exchange->service, request->path, bytes, block.length, SOURCE_WAIT_MS,
                        &origin)) {
        qr_exchange_send(exchange, 205, COAP_MEDIATYPE_APPLICATION_OCTET_STREAM, &block,
                         origin.label, bytes);
    } else {
        qr_exchange_refuse(exchange, 503, SOURCE_FAILED, 1);
    }
    qr_wipe(bytes, block.length);
}

static void give_text(const qr_exchange *exchange, unsigned content_format, const char *text,
                      size_t length)
{
    qr_block block;

    if (accepts(exchange, content_format) &&
        qr_exchange_choose_block(exchange, length, 0, &block) &&
        qr_exchange_admit(exchange, block.offset == 0, block.length)) {
        qr_exchange_send(exchange, 205, content_format, &block, NULL, text + block.offset);
    }
}

static void give_number(const qr_exchange *exchange, const qr_request *request)
{
    uint8_t bytes[QR_NUMBER_BYTES];
    char json[QR_JSON_MAX];
    qr_origin origin;

    if (qr_service_draw(exchange->service, request->path, bytes, request->bytes, SOURCE_WAIT_MS,
                        &origin)) {
        qr_exchange_send_whole(exchange, 205, json,
                               qr_number_json(json, bytes, request->bytes, origin));
    } else {
        qr_exchange_send_whole(exchange, 503, json, qr_error_json(json, SOURCE_FAILED));
    }
    qr_wipe(bytes, sizeof bytes);
    qr_wipe(json, sizeof json);
}

/* Only the size and the path are taken from the URI. It never chooses where a request goes. */
static void serve_proxy_uri(const qr_exchange *exchange, qr_worker *worker, qr_text uri)
{
    const char *backend = exchange->service->options->proxy_backend, *complaint;
    qr_request request;

    if (qr_proxy_finish(exchange)) {
        return;
    }
    if (!(qr_request_from_uri(&request, uri, QR_ORIGINAL_ORIGIN) ||
          qr_request_from_uri(&request, uri, backend) ||
          qr_request_from_uri(&request, uri, worker->http_origin)) ||
        request.route != QR_ROUTE_NUMBER) {
        qr_exchange_refuse(exchange, 505, "only /random_number of the back end", 0);
    } else if ((complaint = qr_request_complaint(&request, QR_NUMBER_BYTES)) != NULL) {
        qr_exchange_refuse(exchange, 400, complaint, 0);
    } else if (!qr_exchange_admit(exchange, 1, request.bytes)) {
        return;
    } else if (backend == NULL) {
        give_number(exchange, &request);
    } else {
        qr_proxy_begin(&worker->proxy, exchange, &request);
    }
}

static qr_request request_of(const qr_exchange *exchange)
{
    coap_string_t *path = coap_get_uri_path(exchange->request);
    qr_request request =
        qr_request_for(path == NULL ? qr_text_of(NULL) : (qr_text){(char *)path->s, path->length});
    coap_opt_iterator_t iterator;

    coap_delete_string(path);
    coap_option_iterator_init(exchange->request, &iterator, COAP_OPT_ALL);
    for (const coap_opt_t *option; (option = coap_option_next(&iterator)) != NULL;) {
        if (iterator.number == COAP_OPTION_URI_QUERY) {
            qr_request_add_query(&request, text_of(option));
        }
    }
    return request;
}

static void serve(const qr_exchange *exchange, const qr_request *request)
{
    const char *complaint = qr_request_complaint(request, exchange->service->options->most_bytes);
    char json[QR_JSON_MAX];
    bool is_healthy;

    if (request->route == QR_ROUTE_ENTROPY && complaint != NULL) {
        qr_exchange_refuse(exchange, 400, complaint, 0);
    } else if (request->route == QR_ROUTE_ENTROPY) {
        give_entropy(exchange, request);
    } else if (request->route == QR_ROUTE_LINKS) {
        give_text(exchange, COAP_MEDIATYPE_APPLICATION_LINK_FORMAT, links, sizeof links - 1);
    } else if (request->route == QR_ROUTE_SOURCE) {
        give_text(exchange, COAP_MEDIATYPE_APPLICATION_JSON, json,
                  qr_source_json(json, exchange->service));
    } else if (request->route == QR_ROUTE_HEALTH) {
        size_t length = qr_health_json(json, exchange->service, &is_healthy);
        if (is_healthy) {
            give_text(exchange, COAP_MEDIATYPE_APPLICATION_JSON, json, length);
        } else {
            qr_exchange_refuse(exchange, 503, SOURCE_FAILED, 1);
        }
    } else {
        qr_exchange_refuse(exchange, 404, "", 0);
    }
}

static void on_request(coap_resource_t *resource, coap_session_t *session,
                       const coap_pdu_t *message, const coap_string_t *query, coap_pdu_t *reply)
{
    qr_worker *worker = qr_worker_of(session);
    const qr_exchange exchange = {worker->service, session, message, reply};
    const coap_opt_t *uri = option_of(&exchange, COAP_OPTION_PROXY_URI);
    (void)resource;
    (void)query;

    if (coap_pdu_get_code(message) != COAP_REQUEST_CODE_GET) {
        qr_exchange_refuse(&exchange, 405, "", 0);
    } else if (uri != NULL) {
        serve_proxy_uri(&exchange, worker, text_of(uri));
    } else if (option_of(&exchange, COAP_OPTION_PROXY_SCHEME) != NULL) {
        qr_exchange_refuse(&exchange, 505, "use Proxy-Uri", 0);
    } else {
        qr_request request = request_of(&exchange);
        serve(&exchange, &request);
    }
}

bool qr_resources_add(coap_context_t *context)
{
    /* The empty name makes libcoap treat every proxied request as one of ours. Its own handling
     * would answer with a confirmable message, and repeat that to a forged address. */
    coap_resource_t *proxy = coap_resource_proxy_uri_init(on_request, 1, (const char *[]){""});
    coap_resource_t *all =
        coap_resource_unknown_init2(on_request, COAP_RESOURCE_HANDLE_WELLKNOWN_CORE);

    if (proxy == NULL || all == NULL) {
        return false;
    }
    for (coap_request_t method = COAP_REQUEST_GET; method <= COAP_REQUEST_IPATCH; method++) {
        coap_register_request_handler(all, method, on_request);
    }
    coap_add_resource(context, proxy);
    coap_add_resource(context, all);
    return true;
}
