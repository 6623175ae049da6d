/* The HTTP connections: how many there may be, and how long each may take. */
#ifndef QRIG_CONNECTIONS_H
#define QRIG_CONNECTIONS_H

#include <microhttpd.h>

#include "service.h"

enum { QR_MOST_CONNECTIONS = 900 };

void qr_connections_init(qr_service *service);
/* libmicrohttpd's MHD_NotifyConnectionCallback. */
void qr_connections_notice(void *service, struct MHD_Connection *connection, void **context,
                           enum MHD_ConnectionNotificationCode event);
/* It has sent a whole request, so its time starts anew. */
void qr_connection_renew(struct MHD_Connection *connection);
/* Call it often. libmicrohttpd's own timeout starts anew with every byte. */
void qr_connections_end_overdue(qr_service *service);

#endif
