/* What a run has seen, and the line of JSON that reports it. */
#ifndef QRIG_LOAD_TALLY_H
#define QRIG_LOAD_TALLY_H

#include <stdbool.h>

typedef enum {
    QR_LOAD_TIMEOUT,
    QR_LOAD_SOCKET,
    QR_LOAD_ALERT,
    QR_LOAD_TLS,
    QR_LOAD_WRONG_GROUP,
    QR_LOAD_COAP,
    QR_LOAD_ERROR_KINDS
} qr_load_error;

typedef struct {
    unsigned long open, most_open, open_at_end;
    unsigned long handshakes, requests, retransmissions;
    unsigned long errors[QR_LOAD_ERROR_KINDS];
    char first_error[160];
    const char *group, *signature, *cipher; /* of the latest handshake */
    double held_from, held_until;           /* on CLOCK_MONOTONIC */
} qr_load_tally;

__attribute__((format(printf, 3, 4))) void
qr_load_tally_error(qr_load_tally *tally, qr_load_error kind, const char *format, ...);
bool qr_load_tally_is_clean(const qr_load_tally *tally);
void qr_load_tally_print(const qr_load_tally *tally);

#endif
