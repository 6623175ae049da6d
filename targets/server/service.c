#include "service.h"

#include <inttypes.h>
#include <stdio.h>

const char *qr_truth(bool value)
{
    return value ? "true" : "false";
}

bool qr_service_draw(qr_service *service, qr_path path, uint8_t *out, size_t length,
                     unsigned wait_ms, qr_origin *origin)
{
    qr_source *source = service->source;

    if (path == QR_DIRECT && qr_source_take(source, out, length, wait_ms)) {
        *origin = (qr_origin){qr_source_label(source), qr_source_is_quantum(source), false};
        service->served_bytes[path] += length;
        return true;
    }
    bool is_fallback = path == QR_DIRECT;
    if ((is_fallback && !service->options->fallback) || !qr_system_take(out, length)) {
        return false;
    }
    /* Even a kernel that we feed from a Quantis gives the output of its own generator. */
    *origin = (qr_origin){is_fallback ? "system-fallback" : "system", false, is_fallback};
    *(is_fallback ? &service->fallback_bytes : &service->served_bytes[path]) += length;
    return true;
}

const char *qr_path_name(qr_path path)
{
    return path == QR_MIXED ? "mixed" : "direct";
}

size_t qr_number_json(char out[QR_JSON_MAX], const uint8_t *bytes, size_t length, qr_origin origin)
{
    uint64_t number = 0;

    for (size_t i = 0; i < length; i++) {
        number |= (uint64_t)bytes[i] << (8 * i);
    }
    return (size_t)snprintf(out, QR_JSON_MAX,
                            "{\"random_number\":%" PRIu64
                            ",\"return\":0,\"source\":\"%s\",\"quantum\":%s,\"fallback\":%s}",
                            number, origin.label, qr_truth(origin.is_quantum),
                            qr_truth(origin.is_fallback));
}

size_t qr_error_json(char out[QR_JSON_MAX], const char *message)
{
    return (size_t)snprintf(out, QR_JSON_MAX, "{\"error_message\":\"%s\",\"return\":1}", message);
}

size_t qr_source_json(char out[QR_JSON_MAX], const qr_service *service)
{
    return (size_t)snprintf(out, QR_JSON_MAX, "{\"source\":\"%s\",\"quantum\":%s}",
                            qr_source_label(service->source),
                            qr_truth(qr_source_is_quantum(service->source)));
}

/* The cause names local paths, so it goes only to the log. */
size_t qr_health_json(char out[QR_JSON_MAX], qr_service *service, bool *is_healthy)
{
    qr_source_status status;

    qr_source_read_status(service->source, 0, &status);
    *is_healthy = status.state == QR_SOURCE_HEALTHY;
    return (size_t)snprintf(out, QR_JSON_MAX,
                            "{\"state\":\"%s\",\"source\":\"%s\",\"quantum\":%s,\"fallback\":%s,"
                            "\"turning_away\":%s}",
                            qr_source_state_name(status.state), qr_source_label(service->source),
                            qr_truth(qr_source_is_quantum(service->source)),
                            qr_truth(!*is_healthy && service->options->fallback),
                            qr_truth(qr_places_are_short(&service->sessions)));
}
