/* What every front end shares: the two paths, the limits and the counters. */
#ifndef QRIG_SERVICE_H
#define QRIG_SERVICE_H

#include <stdatomic.h>

#include "limiter.h"
#include "options.h"
#include "places.h"
#include "request.h"
#include "source.h"

typedef enum { QR_COAP, QR_COAPS, QR_HTTP, QR_FRONT_ENDS } qr_front_end;

enum { QR_JSON_MAX = 512, QR_STATUS_CODES = 600 };

typedef struct {
    const qr_options *options;
    qr_source *source;
    qr_limiter *limiter;
    qr_places sessions, connections; /* of DTLS, and of HTTP */

    _Atomic uint64_t fed_bytes, missed_feeds;
    _Atomic uint64_t replies[QR_FRONT_ENDS][QR_STATUS_CODES]; /* CoAP's 2.05 counts as 205 */
    _Atomic uint64_t served_bytes[QR_PATHS], fallback_bytes;
    _Atomic uint64_t handshakes, refused_handshakes, unproven_hellos;
} qr_service;

/* Where a reply's bytes came from. */
typedef struct {
    const char *label;
    bool is_quantum;
    bool is_fallback;
} qr_origin;

bool qr_service_draw(qr_service *service, qr_path path, uint8_t *out, size_t length,
                     unsigned wait_ms, qr_origin *origin);
const char *qr_path_name(qr_path path);
const char *qr_truth(bool value);
/* `length` bytes, little-endian, as the original server's JSON. These return the text's length. */
size_t qr_number_json(char out[QR_JSON_MAX], const uint8_t *bytes, size_t length, qr_origin origin);
size_t qr_error_json(char out[QR_JSON_MAX], const char *message);
size_t qr_source_json(char out[QR_JSON_MAX], const qr_service *service);
size_t qr_health_json(char out[QR_JSON_MAX], qr_service *service, bool *is_healthy);

#endif
