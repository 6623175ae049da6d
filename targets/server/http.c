#include "http.h"

#include <malloc.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "address.h"
#include "connections.h"
#include "metrics.h"
#include "revocations.h"
#include "wipe.h"

/* A newcomer must be accepted before another connection can make way for it. */
enum { SPARE_CONNECTIONS = 32, BACKLOG = 1024 };
/* The slowest Quantis needs nearly this for the largest request. */
enum { SOURCE_WAIT_MS = 250 };

#define JSON "application/json"

typedef struct {
    unsigned status;
    const char *type;
    char *body; /* from malloc */
    size_t length;
    qr_origin origin;
    unsigned retry_after;
} reply;

static reply json_reply(unsigned status)
{
    return (reply){.status = status, .type = JSON, .body = malloc(QR_JSON_MAX)};
}

static reply refusal(unsigned status, const char *message)
{
    reply made = json_reply(status);

    made.length = made.body == NULL ? 0 : qr_error_json(made.body, message);
    return made;
}

static void wipe_and_free(void *body)
{
    if (body != NULL) {
        qr_wipe(body, malloc_usable_size(body));
        free(body);
    }
}

static char *as_hex_json(const qr_request *request, const uint8_t *bytes, qr_origin origin,
                         size_t *length)
{
    char *text = malloc(QR_JSON_MAX + 2 * request->bytes), *end = text;

    if (text == NULL) {
        return NULL;
    }
    end += snprintf(text, QR_JSON_MAX,
                    "{\"source\":\"%s\",\"quantum\":%s,\"fallback\":%s,\"path\":\"%s\","
                    "\"bytes\":%zu,\"hex\":\"",
                    origin.label, qr_truth(origin.is_quantum), qr_truth(origin.is_fallback),
                    qr_path_name(request->path), request->bytes);
    for (size_t i = 0; i < 2 * request->bytes; i++) {
        /* Without a table, whose cache lines would give the digits away. */
        int digit = (bytes[i / 2] >> (i % 2 ? 0 : 4)) & 15;
        *end++ = (char)('0' + digit + ((9 - digit) >> 8 & ('a' - '0' - 10)));
    }
    *length = (size_t)(stpcpy(end, "\"}") - text);
    return text;
}

static reply give_entropy(qr_service *service, const qr_request *request, qr_format format)
{
    uint8_t *bytes = malloc(request->bytes);
    reply made = {.status = MHD_HTTP_OK, .type = JSON};

    if (bytes == NULL || !qr_service_draw(service, request->path, bytes, request->bytes,
                                          SOURCE_WAIT_MS, &made.origin)) {
        made = refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "the source has failed or is exhausted");
        made.retry_after = 1;
    } else if (request->route == QR_ROUTE_NUMBER) {
        made.body = malloc(QR_JSON_MAX);
        made.length = made.body ? qr_number_json(made.body, bytes, request->bytes, made.origin) : 0;
    } else if (format == QR_JSON) {
        made.body = as_hex_json(request, bytes, made.origin, &made.length);
    } else {
        made.type = "application/octet-stream";
        made.body = (char *)bytes;
        made.length = request->bytes;
        return made;
    }
    wipe_and_free(bytes);
    return made;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* nginx, on this machine, says whom it is asking for. Nobody else is believed. */
static unsigned charge(qr_service *service, struct MHD_Connection *connection, size_t bytes)
{
    const struct sockaddr *client =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    const char *named = header(connection, "X-Real-IP");
    qr_address behind_nginx;

    if (named != NULL && qr_is_loopback(client) && qr_address_parse(&behind_nginx, named, "0")) {
        client = &behind_nginx.any;
    }
    return qr_limiter_charge(service->limiter, client, false, 1, bytes);
}

/* nginx has verified the certificate, and passes it on as escaped PEM. */
static bool is_revoked(struct MHD_Connection *connection)
{
    const char *escaped = header(connection, "X-Client-Certificate");

    if (escaped == NULL) {
        return false;
    }
    char *pem = strdup(escaped);
    DerBuffer *der = NULL;
    bool refused = pem == NULL || wc_PemToDer((byte *)pem, (long)MHD_http_unescape(pem), CERT_TYPE,
                                              &der, NULL, NULL, NULL) != 0;
    if (!refused) {
        qr_marks marks = qr_marks_of((qr_der){der->buffer, der->length});
        refused = qr_is_revoked(&marks);
    }
    wc_FreeDer(&der);
    free(pem);
    return refused;
}

static reply serve_entropy(qr_service *service, struct MHD_Connection *connection,
                           const qr_request *request)
{
    const char *complaint = qr_request_complaint(request, service->options->most_bytes);
    qr_format format = qr_format_for(qr_text_of(header(connection, MHD_HTTP_HEADER_ACCEPT)));

    if (complaint != NULL) {
        return refusal(MHD_HTTP_BAD_REQUEST, complaint);
    }
    if (format == QR_NOT_ACCEPTABLE && request->route == QR_ROUTE_ENTROPY) {
        return refusal(MHD_HTTP_NOT_ACCEPTABLE, "accept application/octet-stream or " JSON);
    }
    unsigned wait = charge(service, connection, request->bytes);
    if (wait == 0) {
        return give_entropy(service, request, format);
    }
    reply made = refusal(MHD_HTTP_TOO_MANY_REQUESTS, "over the rate limit");
    made.retry_after = wait;
    return made;
}

static reply serve(qr_service *service, struct MHD_Connection *connection,
                   const qr_request *request)
{
    reply made;
    bool is_healthy = true;

    if (is_revoked(connection)) {
        return refusal(MHD_HTTP_FORBIDDEN, "the client's certificate is revoked");
    }
    switch (request->route) {
    case QR_ROUTE_ENTROPY:
    case QR_ROUTE_NUMBER:
        return serve_entropy(service, connection, request);
    case QR_ROUTE_METRICS:
        made = (reply){.status = MHD_HTTP_OK, .type = "text/plain; version=0.0.4; charset=utf-8"};
        made.body = qr_metrics_text(service, &made.length);
        return made;
    case QR_ROUTE_SOURCE:
    case QR_ROUTE_HEALTH:
        made = json_reply(MHD_HTTP_OK);
        if (made.body != NULL) {
            made.length = request->route == QR_ROUTE_SOURCE
                              ? qr_source_json(made.body, service)
                              : qr_health_json(made.body, service, &is_healthy);
        }
        made.status = is_healthy ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
        return made;
    default:
        return refusal(MHD_HTTP_NOT_FOUND, "try /entropy?bytes=32");
    }
}

static enum MHD_Result send_reply(qr_service *service, struct MHD_Connection *connection,
                                  reply made)
{
    struct MHD_Response *response = made.body == NULL
                                        ? NULL
                                        : MHD_create_response_from_buffer_with_free_callback(
                                              made.length, made.body, wipe_and_free);
    char seconds[16];

    if (response == NULL) {
        wipe_and_free(made.body);
        return MHD_NO;
    }
    snprintf(seconds, sizeof seconds, "%u", made.retry_after);
    const char *label = made.origin.label;
    const char *const headers[][2] = {
        {"Content-Type", made.type},
        /* A cache would give the same bytes to someone else. */
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Allow", made.status == MHD_HTTP_METHOD_NOT_ALLOWED ? "GET, HEAD" : NULL},
        {"Retry-After", made.retry_after ? seconds : NULL},
        {"X-Entropy-Source", label},
        {"X-Entropy-Quantum", label == NULL ? NULL : qr_truth(made.origin.is_quantum)},
        {"X-Entropy-Fallback", label == NULL ? NULL : qr_truth(made.origin.is_fallback)},
    };
    enum MHD_Result result = MHD_YES;
    for (size_t i = 0; result == MHD_YES && i < sizeof headers / sizeof *headers; i++) {
        if (headers[i][1] != NULL) {
            result = MHD_add_response_header(response, headers[i][0], headers[i][1]);
        }
    }
    if (result == MHD_YES) {
        service->replies[QR_HTTP][made.status]++;
        result = MHD_queue_response(connection, made.status, response);
    }
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result add_argument(void *request, enum MHD_ValueKind kind, const char *key,
                                    size_t key_length, const char *value, size_t value_length)
{
    (void)kind;
    qr_request_add(request, (qr_text){key, key_length},
                   value == NULL ? qr_text_of(NULL) : (qr_text){value, value_length});
    return MHD_YES;
}

static enum MHD_Result on_request(void *service, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_length, void **has_begun)
{
    (void)version;
    (void)upload;

    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0) {
        return send_reply(service, connection, refusal(MHD_HTTP_METHOD_NOT_ALLOWED, "use GET"));
    }
    /* A reply to the first call would close the connection. */
    if (*has_begun == NULL) {
        *has_begun = service;
        return MHD_YES;
    }
    if (*upload_length != 0) {
        return MHD_NO;
    }
    qr_connection_renew(connection);
    qr_request request = qr_request_for(qr_text_of(url + (url[0] == '/')));
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_argument, &request);
    return send_reply(service, connection, serve(service, connection, &request));
}

/* The path arrives as a C string, which an escaped NUL would cut short. */
static size_t unescape(void *unused, struct MHD_Connection *connection, char *text)
{
    (void)unused;
    (void)connection;

    return strstr(text, "%00") != NULL ? strlen(text) : MHD_http_unescape(text);
}

struct MHD_Daemon *qr_http_start(qr_service *service, unsigned *port)
{
    const qr_options *options = service->options;
    qr_address address;
    int listener = qr_bind_alone(&address, options->plain_address, options->http_port, SOCK_STREAM);

    if (listener < 0 || listen(listener, BACKLOG) != 0) {
        return NULL;
    }
    *port = qr_address_port(&address);
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, on_request, service,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_UNESCAPE_CALLBACK, unescape, NULL,
        /* At least two, so that one waiting for the source does not hold up /healthz. */
        MHD_OPTION_THREAD_POOL_SIZE, options->workers + 1, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)(QR_MOST_CONNECTIONS + SPARE_CONNECTIONS), MHD_OPTION_NOTIFY_CONNECTION,
        qr_connections_notice, service, MHD_OPTION_END);
    if (daemon == NULL) {
        fputs("cannot start libmicrohttpd\n", stderr);
    }
    return daemon;
}

void qr_http_stop(struct MHD_Daemon *daemon)
{
    if (daemon != NULL) {
        MHD_stop_daemon(daemon);
    }
}
