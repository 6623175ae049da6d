/* A thread that serves CoAP, plain and inside DTLS. The kernel gives each client to one worker. */
#ifndef QRIG_WORKER_H
#define QRIG_WORKER_H

#include <pthread.h>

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
    _Atomic bool is_stopping, has_failed, has_unwanted;
} qr_worker;

/* Any thread may call this. */
void qr_worker_wake(qr_worker *worker);
qr_worker *qr_worker_of(const coap_session_t *session);

#endif
