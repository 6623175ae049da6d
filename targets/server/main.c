/* The entropy server. `qrig serve` and `qrig run` start it, and read its "ready" line. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "connections.h"
#include "dtls.h"
#include "http.h"
#include "kernel_feed.h"
#include "log.h"
#include "revocations.h"
#include "serving.h"
#include "sessions.h"

/* This is longer than it takes to notice a device that hangs. */
enum { FIRST_VERDICT_MS = 3000 };
static const struct timespec tick = {.tv_nsec = 500000000};

static qr_options options;
static qr_service service = {.options = &options};
static qr_worker workers[QR_MOST_WORKERS];
static struct MHD_Daemon *http;
static unsigned http_port;
static qr_address addresses[QR_LISTENERS];

static void log_line(const char *message)
{
    fprintf(stderr, "%s\n", message);
}

static bool open_service(void)
{
    char error[QR_MESSAGE_MAX];

    options.source.log = log_line;
    if ((service.source = qr_source_open(&options.source, error)) == NULL) {
        log_line(error);
        return false;
    }
    qr_sessions_init(&service);
    qr_connections_init(&service);
    service.limiter = qr_limiter_new(options.requests, options.bytes, options.most_bytes);
    return service.limiter != NULL && qr_revocations_open(options.revoked) &&
           qr_dtls_load(&options);
}

/* Workers share their ports with each other, so first we make sure that nobody else has them. */
static bool find_ports(void)
{
    int plain =
        qr_bind_alone(&addresses[QR_PLAIN], options.plain_address, options.coap_port, SOCK_DGRAM);
    int secure =
        qr_bind_alone(&addresses[QR_SECURE], options.address, options.coaps_port, SOCK_DGRAM);

    close(plain);
    close(secure);
    return plain >= 0 && secure >= 0;
}

static bool start_front_ends(void)
{
    static char http_origin[sizeof "http://127.0.0.1:65535"];

    if (options.http_port != NULL && (http = qr_http_start(&service, &http_port)) == NULL) {
        return false;
    }
    snprintf(http_origin, sizeof http_origin, "http://127.0.0.1:%hu", (unsigned short)http_port);
    if (!find_ports()) {
        return false;
    }
    for (unsigned i = 0; i < options.workers; i++) {
        workers[i].service = &service;
        workers[i].number = i;
        workers[i].http_origin = http == NULL ? NULL : http_origin;
        if (!qr_worker_start(&workers[i], addresses)) {
            return false;
        }
    }
    return true;
}

/* The cause comes last, because it has spaces. */
static void announce(const qr_source_status *status)
{
    printf("ready build=%s coap=%u coaps=%u http=%u source=%s quantum=%d state=%s cause=%s\n",
           QR_BUILD_ID, qr_address_port(&addresses[QR_PLAIN]),
           qr_address_port(&addresses[QR_SECURE]), http_port, qr_source_label(service.source),
           qr_source_is_quantum(service.source), qr_source_state_name(status->state),
           status->cause);
    fflush(stdout);
}

static void heed_revocations(void)
{
    if (qr_revocations_refresh()) {
        for (unsigned i = 0; i < options.workers; i++) {
            qr_sessions_review(&workers[i]);
        }
    }
}

static bool stop(void)
{
    bool ok = true;

    qr_http_stop(http);
    for (unsigned i = 0; i < options.workers && workers[i].service != NULL; i++) {
        qr_worker_stop(&workers[i]);
        ok = ok && !workers[i].has_failed;
    }
    for (unsigned i = 0; i < options.workers && workers[i].service != NULL; i++) {
        qr_worker_close(&workers[i]);
    }
    qr_log_sum_up(true);
    qr_dtls_unload();
    qr_revocations_close();
    qr_limiter_free(service.limiter);
    if (service.source != NULL) {
        qr_source_close(service.source);
    }
    return ok;
}

int main(int argc, char **argv)
{
    qr_source_status status;
    sigset_t stop_signals;

    if (!qr_options_parse(&options, argc, argv)) {
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    coap_startup();
    qr_log_start(options.is_verbose);

    bool ok = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK && open_service();
    if (ok) {
        qr_source_read_status(service.source, FIRST_VERDICT_MS, &status);
        ok = qr_kernel_feed_open(&options) && start_front_ends();
    }
    if (ok) {
        announce(&status);
        do {
            qr_kernel_feed_if_due(&service);
            qr_connections_end_overdue(&service);
            heed_revocations();
            qr_log_sum_up(false);
        } while (sigtimedwait(&stop_signals, NULL, &tick) < 0);
    }
    ok = stop() && ok;
    curl_global_cleanup();
    coap_cleanup();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
