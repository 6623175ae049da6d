#include "connections.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

enum { REQUEST_SECONDS = 15 };

typedef struct {
    qr_place place;
    int descriptor;
} tenant;

/* libmicrohttpd sees the end of the stream, and tells us before it closes the descriptor. */
static void cut(qr_place *place)
{
    shutdown(((tenant *)place)->descriptor, SHUT_RDWR);
}

void qr_connections_init(qr_service *service)
{
    struct rlimit files;

    /* With many workers, the usual 1,024 descriptors would run out before the places do. */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    /* Another connection costs a client little, so any may make way, and nobody is refused. */
    qr_places_init(&service->connections, QR_MOST_CONNECTIONS, 0, cut);
}

static tenant *admit(qr_places *places, struct MHD_Connection *connection)
{
    int descriptor =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const struct sockaddr *client =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    tenant *added = malloc(sizeof *added);

    if (added != NULL) {
        *added = (tenant){.descriptor = descriptor};
        if (qr_places_take(places, &added->place, client)) {
            return added;
        }
    }
    free(added);
    shutdown(descriptor, SHUT_RDWR);
    return NULL;
}

void qr_connections_notice(void *service, struct MHD_Connection *connection, void **context,
                           enum MHD_ConnectionNotificationCode event)
{
    qr_places *places = &((qr_service *)service)->connections;

    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *context = admit(places, connection);
    } else if (*context != NULL) {
        qr_places_leave(places, *context);
        free(*context);
    }
}

void qr_connection_renew(struct MHD_Connection *connection)
{
    qr_place *place =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;

    if (place != NULL) {
        qr_place_renew(place);
    }
}

void qr_connections_end_overdue(qr_service *service)
{
    qr_places_expire(&service->connections,
                     1000 * MIN(service->options->idle_seconds, (unsigned)REQUEST_SECONDS));
}
