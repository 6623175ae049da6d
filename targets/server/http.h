/* The HTTP front end, on libmicrohttpd's own threads. */
#ifndef QRIG_HTTP_H
#define QRIG_HTTP_H

#include "service.h"

struct MHD_Daemon;

/* Says why on standard error, and returns NULL, if it cannot. */
struct MHD_Daemon *qr_http_start(qr_service *service, unsigned *port);
void qr_http_stop(struct MHD_Daemon *daemon);

#endif
