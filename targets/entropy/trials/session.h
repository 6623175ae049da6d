/* The agent's one client, set up by the harness at run time so that an image holds no secret. */
#ifndef QRIG_SESSION_H
#define QRIG_SESSION_H

#include "agent/line.h"
#include "qrig/client.h"

extern qr_client qr_session;
/* The server speaks no CoAP, so a handshake is followed by no request. */
extern bool qr_session_is_handshake_only;

/* Earns a ticket with a full handshake, if sessions are to be resumed and there is none. */
QR_MUST_CHECK qr_status qr_session_prepare(void);
/* Connects, unless it is connected already. */
QR_MUST_CHECK qr_status qr_session_open(size_t first_fetch_length);
/* The ML-KEM key of the next session. */
qr_status qr_session_make_key(void);
void qr_session_drop(void);
/* Adds what the session negotiated, and the detail of a failure. */
void qr_session_report(qr_reply *reply);
/* The size argument of the trials that fetch. */
bool qr_session_fetch_size(const qr_command *command, size_t *size);
/* Long data comes in pieces, in order. Offset zero starts anew. */
QR_MUST_CHECK qr_status qr_session_take_piece(const qr_command *command, uint8_t *buffer,
                                              size_t capacity, size_t *length);
/* Of credentials.c. False unless the secret that is asked for has been loaded. */
bool qr_credentials_choose(qr_client_config *config, bool is_mutual, bool is_psk);

#endif
