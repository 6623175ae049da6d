/* Mixes the source's tested bytes into the kernel's pool. It goes by the clock, because a kernel
 * that is seeded never asks for more. */
#ifndef QRIG_KERNEL_FEED_H
#define QRIG_KERNEL_FEED_H

#include "service.h"

/* Says why on standard error if it fails. Opens nothing unless the options ask for feeding. */
bool qr_kernel_feed_open(const qr_options *options);
/* Call it often. */
void qr_kernel_feed_if_due(qr_service *service);

#endif
