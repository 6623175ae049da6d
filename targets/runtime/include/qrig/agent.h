#ifndef QRIG_AGENT_H
#define QRIG_AGENT_H

#include "qrig/network.h"
#include "qrig/status.h"

/* What a board with an operating system adds to port.h. With no network it sets only `reboot`. */
typedef struct {
    /* QR_OK once there is an address, at once if that network is already up. Otherwise QR_NO_WIFI,
     * with one of QR_JOIN_* as the detail. `network` is wiped afterwards. */
    qr_status (*join)(const qr_network *network, int *detail);
    void (*read_link)(qr_link *link);
    /* Of the heap that the network's driver uses. */
    size_t (*system_heap_free)(void);
    void (*reboot)(void);
} qr_board;

/* Greets the harness, then runs its commands until the console closes. */
void qr_agent_run(void);
void qr_agent_run_on(const qr_board *board);

#endif
