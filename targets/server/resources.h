#ifndef QRIG_RESOURCES_H
#define QRIG_RESOURCES_H

#include "coap_config.h"

#include <coap3/coap.h>

#include "source.h"

/* Adds /entropy and /source. */
bool qr_resources_add(coap_context_t *context, const qr_source *source);

#endif
