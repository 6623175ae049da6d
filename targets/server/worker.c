#include "worker.h"

void qr_worker_wake(qr_worker *worker)
{
    curl_multi_wakeup(worker->proxy.transfers);
}

qr_worker *qr_worker_of(const coap_session_t *session)
{
    return coap_context_get_app_data(coap_session_get_context(session));
}
