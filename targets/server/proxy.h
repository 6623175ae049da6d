/* Forwards Proxy-Uri requests to the HTTP back end, without holding up the worker. */
#ifndef QRIG_PROXY_H
#define QRIG_PROXY_H

#include <curl/curl.h>

#include "exchange.h"

enum { QR_MOST_FORWARDS = 64, QR_BACKEND_REPLY_MAX = 1024 };

typedef struct {
    coap_async_t *waiting; /* NULL while this slot is free */
    CURL *transfer;        /* NULL once the back end has answered or failed */
    CURLcode result;
    long http_status;
    size_t length;
    char body[QR_BACKEND_REPLY_MAX];
} qr_forward;

typedef struct {
    CURLM *transfers;
    qr_forward forwards[QR_MOST_FORWARDS];
} qr_proxy;

bool qr_proxy_open(qr_proxy *proxy);
void qr_proxy_close(qr_proxy *proxy);
/* Leaves the reply empty, which acknowledges the request. libcoap presents it again later. */
void qr_proxy_begin(qr_proxy *proxy, const qr_exchange *exchange, const qr_request *request);
/* If this is such a second presentation, answers it and returns true. */
bool qr_proxy_finish(const qr_exchange *exchange);
/* Moves the transfers along. */
void qr_proxy_work(qr_proxy *proxy);

#endif
