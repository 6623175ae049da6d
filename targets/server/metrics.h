#ifndef QRIG_METRICS_H
#define QRIG_METRICS_H

#include "service.h"

/* Prometheus's text format, to be freed by the caller. NULL if there is no memory. */
char *qr_metrics_text(qr_service *service, size_t *length);

#endif
