/* A connection id starts with its worker's number, so that the kernel can find that worker after
 * the client's address has changed. */
#ifndef QRIG_CONNECTION_IDS_H
#define QRIG_CONNECTION_IDS_H

#include <stdbool.h>

/* For a bound socket that shares its port. */
bool qr_connection_ids_steer(int descriptor);

#endif
