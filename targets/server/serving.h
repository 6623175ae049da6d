/* Starting and stopping a worker's thread and its sockets. */
#ifndef QRIG_SERVING_H
#define QRIG_SERVING_H

#include "address.h"
#include "worker.h"

/* Says why on standard error if it fails. Stop and close it either way. */
bool qr_worker_start(qr_worker *worker, const qr_address addresses[QR_LISTENERS]);
void qr_worker_stop(qr_worker *worker);
/* Tells each DTLS client that its session is over. Workers wake each other, so stop all first. */
void qr_worker_close(qr_worker *worker);

#endif
