#ifndef QRIG_TRAFFIC_H
#define QRIG_TRAFFIC_H

/* Running totals of UDP payload through the client's socket. They wrap: take differences. */
typedef struct {
    unsigned tx_bytes;
    unsigned rx_bytes;
    unsigned tx_datagrams;
    unsigned rx_datagrams;
} qr_traffic_totals;

extern qr_traffic_totals qr_traffic;

#endif
