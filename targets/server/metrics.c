#include "metrics.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void introduce(FILE *out, const char *name, const char *help)
{
    fprintf(out, "# HELP qrig_%s %s\n# TYPE qrig_%s %s\n", name, help, name,
            strstr(name, "_total") ? "counter" : "gauge");
}

static void single(FILE *out, const char *name, const char *help, uint64_t value)
{
    introduce(out, name, help);
    fprintf(out, "qrig_%s %" PRIu64 "\n", name, value);
}

static void write_source(FILE *out, qr_service *service)
{
    qr_source_status status;

    qr_source_read_status(service->source, 0, &status);
    introduce(out, "source_info", "The direct path's source.");
    fprintf(out, "qrig_source_info{source=\"%s\",quantum=\"%s\"} 1\n",
            qr_source_label(service->source), qr_truth(qr_source_is_quantum(service->source)));
    single(out, "source_healthy", "Whether the source is passing its tests.",
           status.state == QR_SOURCE_HEALTHY);
    single(out, "source_read_bytes_total", "Raw bytes read from the device.", status.raw_bytes);
    single(out, "source_buffered_bytes", "Conditioned bytes waiting.", status.buffered_bytes);
    single(out, "kernel_fed_bytes_total", "Bytes of the source mixed into the kernel's pool.",
           service->fed_bytes);
    single(out, "kernel_missed_feeds_total", "Feeds of the kernel that were due and not made.",
           service->missed_feeds);
    introduce(out, "source_failures_total", "Times that the source entered a failed state.");
    for (qr_source_state state = QR_SOURCE_UNREADABLE; state < QR_SOURCE_STATES; state++) {
        fprintf(out, "qrig_source_failures_total{state=\"%s\"} %" PRIu64 "\n",
                qr_source_state_name(state), status.failures[state]);
    }
}

static void write_traffic(FILE *out, qr_service *service)
{
    static const char *const front_ends[] = {
        [QR_COAP] = "coap", [QR_COAPS] = "coaps", [QR_HTTP] = "http"};

    introduce(out, "served_bytes_total", "Entropy served, without the fallback's.");
    for (qr_path path = 0; path < QR_PATHS; path++) {
        fprintf(out, "qrig_served_bytes_total{path=\"%s\"} %" PRIu64 "\n", qr_path_name(path),
                service->served_bytes[path]);
    }
    single(out, "fallback_bytes_total", "Bytes served from the system pool in the source's place.",
           service->fallback_bytes);
    introduce(out, "replies_total", "Replies by status. CoAP's 2.05 is 205.");
    for (qr_front_end front_end = 0; front_end < QR_FRONT_ENDS; front_end++) {
        for (unsigned code = 0; code < QR_STATUS_CODES; code++) {
            uint64_t count = service->replies[front_end][code];
            if (count > 0) {
                fprintf(out, "qrig_replies_total{front_end=\"%s\",code=\"%u\"} %" PRIu64 "\n",
                        front_ends[front_end], code, count);
            }
        }
    }
    single(out, "dtls_sessions", "DTLS sessions that are open or being opened.",
           service->sessions.taken);
    single(out, "dtls_handshakes_total", "Handshakes completed.", service->handshakes);
    single(out, "dtls_refused_total", "Handshakes refused by the session cap or a rate limit.",
           service->refused_handshakes);
    single(out, "dtls_displaced_total", "Sessions closed to make way for a new one.",
           service->sessions.displaced);
    single(out, "dtls_unproven_hellos_total", "Hellos without a good cookie. A handshake has one.",
           service->unproven_hellos);
    single(out, "http_connections", "HTTP connections that are open.", service->connections.taken);
    single(out, "http_displaced_total", "Connections closed to make way for a new one.",
           service->connections.displaced);
    single(out, "http_overdue_total", "Connections closed for sending no whole request in time.",
           service->connections.expired);
}

char *qr_metrics_text(qr_service *service, size_t *length)
{
    char *text = NULL;
    FILE *out = open_memstream(&text, length);

    if (out == NULL) {
        return NULL;
    }
    write_source(out, service);
    write_traffic(out, service);
    if (fclose(out) != 0) {
        free(text);
        return NULL;
    }
    return text;
}
