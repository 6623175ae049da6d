#ifndef QRIG_TRAFFIC_H
#define QRIG_TRAFFIC_H

#include <stdbool.h>
#include <stdint.h>

#include "qrig/port.h"

/* Running totals for the client's socket, in UDP payload. They wrap: take differences. */
typedef struct {
    uint64_t waiting_ns; /* inside qr_port_udp_send and qr_port_udp_wait */
    unsigned tx_bytes;
    unsigned rx_bytes;
    unsigned tx_datagrams;
    unsigned rx_datagrams;
    unsigned retransmissions; /* datagrams sent to repeat something, or to ask for a repeat */
} qr_traffic_totals;

extern qr_traffic_totals qr_traffic;
/* Where the next socket leads, whatever libcoap says. */
extern const qr_endpoint *qr_traffic_peer;
/* Since the socket was opened. wolfSSL only calls that message out of place. */
extern bool qr_traffic_heard_dtls_1_2;
/* It is off until a span wants waiting_ns, so that a product does not pay for reading the clock. */
extern bool qr_traffic_times_waits;

/* A timer has expired: what is sent before the next wait is a retransmission. It may be nothing. */
void qr_traffic_note_timeout(void);

/* When the last datagram was read, in the fast profile. */
extern uint64_t qr_traffic_arrived_ns;

#endif
