#include "serving.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "connection_ids.h"
#include "dtls.h"
#include "resources.h"
#include "sessions.h"

/* libcoap keeps a record of each plain client and walks them all for every datagram. They hold
 * nothing that we need, and hundreds of them would show up as a drift in request times. */
enum { PLAIN_CLIENTS_REMEMBERED = 8 };
enum { RECEIVE_BUFFER_BYTES = 4 << 20, LONGEST_WAIT_MS = 60000 };

static bool shares_ports;
static int bound_last;

int __real_bind(int descriptor, const struct sockaddr *address, socklen_t size);
int __wrap_bind(int descriptor, const struct sockaddr *address, socklen_t size);

/* The linker sends libcoap's bind here. It offers no other way to set options before that. */
int __wrap_bind(int descriptor, const struct sockaddr *address, socklen_t size)
{
    if (shares_ports) {
        setsockopt(descriptor, SOL_SOCKET, SO_REUSEPORT, &(int){1}, sizeof(int));
    }
    /* For bursts of handshakes. The kernel grants up to net.core.rmem_max. */
    setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &(int){RECEIVE_BUFFER_BYTES}, sizeof(int));
    bound_last = descriptor;
    return __real_bind(descriptor, address, size);
}

static bool listen_on(qr_worker *worker, int listener, const qr_address *address)
{
    const qr_options *options = worker->service->options;
    coap_context_t *context = worker->contexts[listener] = coap_new_context(NULL);
    coap_address_t local;

    if (context == NULL || !qr_resources_add(context) ||
        (listener == QR_SECURE && !qr_dtls_enable(context))) {
        fputs("cannot set up libcoap\n", stderr);
        return false;
    }
    coap_context_set_app_data(context, worker);
    coap_context_set_session_timeout(context, options->idle_seconds);
    if (listener == QR_PLAIN) {
        coap_context_set_max_idle_sessions(context, PLAIN_CLIENTS_REMEMBERED);
    }
    coap_address_init(&local);
    local.size = address->size;
    memcpy(&local.addr, &address->any, address->size);
    shares_ports = options->workers > 1;
    coap_endpoint_t *endpoint =
        coap_new_endpoint(context, &local, listener == QR_PLAIN ? COAP_PROTO_UDP : COAP_PROTO_DTLS);
    shares_ports = false;
    if (endpoint == NULL) {
        fprintf(stderr, "cannot listen on port %u\n", qr_address_port(address));
        return false;
    }
    if (listener == QR_SECURE && options->workers > 1 && !qr_connection_ids_steer(bound_last)) {
        fprintf(stderr,
                "cannot steer connection ids, so an address change may end a session: %m\n");
    }
    if (options->mtu != 0) {
        coap_endpoint_set_default_mtu(endpoint, options->mtu);
    }
    return true;
}

/* One wait covers libcoap's sockets and timers, the proxy's transfers, and the call to stop. */
static bool serve_once(qr_worker *worker)
{
    struct curl_waitfd watched[QR_LISTENERS];

    for (int i = 0; i < QR_LISTENERS; i++) {
        watched[i] = (struct curl_waitfd){coap_context_get_coap_fd(worker->contexts[i]),
                                          CURL_WAIT_POLLIN, 0};
    }
    if (curl_multi_poll(worker->proxy.transfers, watched, QR_LISTENERS, LONGEST_WAIT_MS, NULL) !=
        CURLM_OK) {
        return false;
    }
    for (int i = 0; i < QR_LISTENERS; i++) {
        if (watched[i].revents != 0 && coap_io_process(worker->contexts[i], COAP_IO_NO_WAIT) < 0) {
            return false;
        }
    }
    qr_sessions_close_unwanted(worker);
    if (worker->service->options->proxy_backend != NULL) {
        qr_proxy_work(&worker->proxy);
    }
    return true;
}

static void *run(void *argument)
{
    qr_worker *worker = argument;

    while (!worker->is_stopping && !worker->has_failed) {
        worker->has_failed = !serve_once(worker);
    }
    /* Its clients would be left unanswered, so the whole server stops. */
    if (worker->has_failed) {
        fputs("a worker's wait failed\n", stderr);
        kill(getpid(), SIGTERM);
    }
    return NULL;
}

bool qr_worker_start(qr_worker *worker, const qr_address addresses[QR_LISTENERS])
{
    worker->is_running = qr_proxy_open(&worker->proxy) &&
                         listen_on(worker, QR_PLAIN, &addresses[QR_PLAIN]) &&
                         listen_on(worker, QR_SECURE, &addresses[QR_SECURE]) &&
                         pthread_create(&worker->thread, NULL, run, worker) == 0;
    return worker->is_running;
}

void qr_worker_stop(qr_worker *worker)
{
    if (worker->is_running) {
        worker->is_stopping = true;
        qr_worker_wake(worker);
        pthread_join(worker->thread, NULL);
    }
}

void qr_worker_close(qr_worker *worker)
{
    qr_proxy_close(&worker->proxy);
    for (int i = 0; i < QR_LISTENERS; i++) {
        coap_free_context(worker->contexts[i]);
    }
}
