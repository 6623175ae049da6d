/* What a client asks for, in any protocol. Text is counted, not terminated. */
#ifndef QRIG_REQUEST_H
#define QRIG_REQUEST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *at;
    size_t length;
} qr_text;

typedef enum {
    QR_ROUTE_UNKNOWN,
    QR_ROUTE_ENTROPY,
    QR_ROUTE_NUMBER, /* the original server's /random_number/N */
    QR_ROUTE_SOURCE,
    QR_ROUTE_HEALTH,
    QR_ROUTE_METRICS,
    QR_ROUTE_LINKS,
} qr_route;

typedef enum { QR_DIRECT, QR_MIXED, QR_PATHS } qr_path;
typedef enum { QR_RAW_BYTES, QR_JSON, QR_NOT_ACCEPTABLE } qr_format;

enum { QR_NUMBER_BYTES = 8 };

typedef struct {
    qr_route route;
    size_t bytes;
    qr_path path;
    bool has_bytes, has_path, is_malformed;
} qr_request;

qr_text qr_text_of(const char *terminated);
/* The path has no leading slash. */
qr_request qr_request_for(qr_text path);
void qr_request_add(qr_request *request, qr_text key, qr_text value);
/* One or more of key=value, joined by ampersands. */
void qr_request_add_query(qr_request *request, qr_text query);
/* NULL if it can be served, or else what the client must change. */
const char *qr_request_complaint(const qr_request *request, size_t most_bytes);
/* False unless the URI is under this origin, such as "http://127.0.0.1:6065". */
bool qr_request_from_uri(qr_request *request, qr_text uri, const char *origin);
/* By an HTTP Accept header. */
qr_format qr_format_for(qr_text accept);

#endif
