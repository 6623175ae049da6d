#ifndef QRIG_RESOURCES_H
#define QRIG_RESOURCES_H

#include "exchange.h"

/* The context's app data must be its worker. */
bool qr_resources_add(coap_context_t *context);

#endif
