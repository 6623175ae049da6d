/* A thread that serves CoAP, plain and inside DTLS. The kernel gives each client to one worker. */
#ifndef QRIG_WORKER_H
#define QRIG_WORKER_H

#include <pthread.h>

#include "address.h"
#include "proxy.h"

enum { QR_PLAIN, QR_SECURE, QR_LISTENERS };

typedef struct {
    qr_service *service;
    unsigned number;         /* in the order of starting, from 0 */
    const char *http_origin; /* this server's own, or NULL */
    coap_context_t *contexts[QR_LISTENERS];
    qr_proxy proxy;
    pthread_t thread;
    bool is_running;
    _Atomic bool is_stopping, has_failed;
} qr_worker;

/* Says why on standard error if it fails. Stop it either way. */
bool qr_worker_start(qr_worker *worker, const qr_address addresses[QR_LISTENERS]);
/* Tells each DTLS client that its session is over. */
void qr_worker_stop(qr_worker *worker);

#endif
