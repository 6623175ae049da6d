/* The DTLS sessions that have a place. Only a session's own worker may call these for it. */
#ifndef QRIG_SESSIONS_H
#define QRIG_SESSIONS_H

#include "der.h"
#include "worker.h"

enum { QR_HELLO_RANDOM_BYTES = 32 };

void qr_sessions_init(qr_service *service);
/* For a client whose cookie has proved its address. `random` is that of its hello. */
bool qr_session_admit(coap_session_t *session, const uint8_t *random);
/* For one that was admitted with no cookie. It may then be sent three times what it has sent. */
void qr_session_doubt_address(const coap_session_t *session);
void qr_session_heard(const coap_session_t *session, size_t length);
bool qr_session_may_send(const coap_session_t *session, size_t length);
bool qr_session_is_admitted(const coap_session_t *session);
bool qr_session_began_with(const coap_session_t *session, const uint8_t *random);
/* Takes the client's verified certificates. False if one has been revoked. */
bool qr_session_accept_chain(const coap_session_t *session, qr_der list);
/* It has had an authentic message. */
void qr_session_renew(const coap_session_t *session);
int qr_session_on_event(coap_session_t *session, coap_event_t event);
/* Closes those of this worker's that have lost their place to a newcomer, or been revoked. */
void qr_sessions_close_unwanted(qr_worker *worker);
/* Has a worker do that soon. Any thread may call this. */
void qr_sessions_review(qr_worker *worker);

#endif
