/* Waiting for the server until a deadline, and sending again meanwhile. */
#ifndef QRIG_WAITING_H
#define QRIG_WAITING_H

#include "qrig/client.h"
#include "retry.h"

typedef struct {
    qr_client *client;
    uint64_t deadline_ns;
    qr_retry retry;
} qr_waiting;

/* Gives libcoap the wait before it repeats the next request. */
void qr_waiting_before_request(qr_client *client);
/* Call once the first datagram has been sent. */
void qr_waiting_start(qr_waiting *waiting, qr_client *client, uint64_t deadline_ns);
/* Deals with one datagram or one timer. */
qr_status qr_waiting_step(qr_waiting *waiting);

#endif
