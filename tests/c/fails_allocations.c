/* An agent whose first connection goes well, and whose Nth after that loses its Nth allocation. */
#include "qrig/client.h"

static int connections, countdown;

void *__real_qr_port_alloc(size_t size);
qr_status __real_qr_client_connect(qr_client *client, const qr_client_config *config);

void *__wrap_qr_port_alloc(size_t size)
{
    return --countdown == 0 ? NULL : __real_qr_port_alloc(size);
}

qr_status __wrap_qr_client_connect(qr_client *client, const qr_client_config *config)
{
    countdown = connections++;
    return __real_qr_client_connect(client, config);
}
