/* One client: a socket, a DTLS session, and at most one request at a time. */
#ifndef QRIG_LOAD_SESSION_H
#define QRIG_LOAD_SESSION_H

#include "message.h"
#include "tally.h"
#include "tls.h"

/* What the sessions of a run share. */
typedef struct {
    qr_load_options options;
    WOLFSSL_CTX *context;
    qr_load_request request;
    qr_load_tally tally;
} qr_load_run;

typedef enum {
    QR_LOAD_CLOSED,
    QR_LOAD_SHAKING_HANDS,
    QR_LOAD_ASKING,
    QR_LOAD_IDLE,
    QR_LOAD_FAILED
} qr_load_state;

typedef struct {
    qr_load_state state;
    qr_load_link link;
    WOLFSSL *ssl;
    bool counted; /* as a handshake and as open, which takes an answered request */
    uint32_t request_number;
    double deadline, resend_at, resend_interval;
} qr_load_session;

double qr_load_now(void);

/* Starts a request on an idle session. A closed one shakes hands first. */
void qr_load_session_ask(qr_load_run *run, qr_load_session *session);
bool qr_load_session_is_busy(const qr_load_session *session);
/* For a busy session, when its socket is readable or resend_at has come. */
void qr_load_session_advance(qr_load_run *run, qr_load_session *session);
/* For an idle session. */
void qr_load_session_close(qr_load_run *run, qr_load_session *session);

#endif
