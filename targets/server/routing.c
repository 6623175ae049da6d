#include "coap_config.h"

#include <coap3/coap_internal.h>

#include "routing.h"

#include <wolfssl/internal.h>

#include "monotonic.h"
#include "sessions.h"
#include "tickets.h"
#include "wipe.h"

/* RFC 9147, sections 4 and 5.2: where these are in a datagram that starts with a ClientHello. */
enum { MESSAGE_TYPE_AT = 13, FRAGMENT_OFFSET_AT = 19, RANDOM_AT = 27 };
/* A cookie is good in its own period and the next, which outlasts a client's repeats. */
enum { COOKIE_PERIOD_MS = 60000, SECRET_BYTES = 32 };

static uint8_t cookie_secret[SECRET_BYTES];

/* For the callbacks that run while this worker hands a datagram to wolfSSL. */
static _Thread_local const coap_packet_t *arriving;
static _Thread_local coap_session_t *predecessor;

coap_session_t *__real_coap_endpoint_get_session(coap_endpoint_t *endpoint,
                                                 const coap_packet_t *packet, coap_tick_t now);
coap_session_t *__wrap_coap_endpoint_get_session(coap_endpoint_t *endpoint,
                                                 const coap_packet_t *packet, coap_tick_t now);
int __real_coap_handle_dgram(coap_context_t *context, coap_session_t *session, uint8_t *message,
                             size_t length);
int __wrap_coap_handle_dgram(coap_context_t *context, coap_session_t *session, uint8_t *message,
                             size_t length);

static WOLFSSL *ssl_of(const coap_session_t *session)
{
    return session->tls == NULL ? NULL : *(WOLFSSL **)coap_dtls_get_tls(session, NULL);
}

/* As libcoap makes it. The padding is hashed too. */
static void make_key(coap_addr_hash_t *key, const coap_addr_tuple_t *ends, coap_proto_t protocol)
{
    memset(key, 0, sizeof *key);
    coap_address_copy(&key->remote, &ends->remote);
    key->lport = coap_address_get_port(&ends->local);
    key->proto = protocol;
}

static coap_session_t *session_at(const coap_endpoint_t *endpoint, const coap_addr_tuple_t *ends)
{
    coap_addr_hash_t key;
    coap_session_t *found;

    make_key(&key, ends, COAP_PROTO_DTLS);
    SESSIONS_FIND(endpoint->sessions, key, found);
    return found;
}

/* A session that does not own its address is found only by its connection id. */
static void file_under_address(coap_session_t *session, bool owns_it)
{
    SESSIONS_DELETE(session->endpoint->sessions, session);
    make_key(&session->addr_hash, &session->addr_info, owns_it ? COAP_PROTO_DTLS : COAP_PROTO_NONE);
    SESSIONS_ADD(session->endpoint->sessions, session);
}

static bool starts_a_hello(const coap_packet_t *packet)
{
    const uint8_t *bytes = packet->payload;

    return packet->length >= RANDOM_AT + QR_HELLO_RANDOM_BYTES && bytes[0] == handshake &&
           bytes[MESSAGE_TYPE_AT] == client_hello &&
           memcmp(bytes + FRAGMENT_OFFSET_AT, "\0\0\0", 3) == 0;
}

/* wolfSSL calls this for a good cookie or ticket, even in a first fragment, before any costly work.
 */
static int on_cookie(WOLFSSL *ssl, void *unused)
{
    (void)unused;

    if (predecessor != NULL && predecessor->tls != NULL) {
        /* The new client could not read a closing alert, and would take it for a sign of loss. */
        wolfSSL_set_quiet_shutdown(ssl_of(predecessor), 1);
        coap_session_disconnected(predecessor, COAP_NACK_NOT_DELIVERABLE);
    }
    if (!qr_session_admit(wolfSSL_get_app_data(ssl), arriving->payload + RANDOM_AT)) {
        SendAlert(ssl, alert_fatal, access_denied);
        return WOLFSSL_FATAL_ERROR;
    }
    if (ssl->options.dtls13NoHrrOnResume) {
        qr_session_doubt_address(wolfSSL_get_app_data(ssl));
        qr_session_heard(wolfSSL_get_app_data(ssl), arriving->length);
    }
    return 0;
}

/* The hello gets a session for this one datagram, and keeps it only if it is admitted. */
static void greet(coap_endpoint_t *endpoint, coap_session_t *occupant, coap_tick_t now)
{
    qr_worker *worker = coap_context_get_app_data(endpoint->context);

    if (occupant != NULL) {
        file_under_address(coap_session_reference(occupant), false);
    }
    predecessor = occupant;
    /* Only a client that has proved the address may put another out of it. */
    qr_tickets_may_replace_cookie(occupant == NULL || occupant->tls == NULL);
    coap_session_t *session = __real_coap_endpoint_get_session(endpoint, arriving, now);
    if (session != NULL && coap_dtls_hello(session, arriving->payload, arriving->length) == 1) {
        coap_session_new_dtls_session(session, now);
    }
    if (session != NULL && (session->tls == NULL || !qr_session_is_admitted(session))) {
        worker->service->unproven_hellos += session->tls != NULL;
        qr_session_on_event(session, COAP_EVENT_SERVER_SESSION_DEL);
        coap_session_free(session);
        session = NULL;
    }
    if (occupant != NULL) {
        /* An abandoned handshake's timer must not send its flight to the newcomer. */
        occupant->dtls_timeout_count = occupant->max_retransmit;
        file_under_address(occupant, session == NULL);
        coap_session_release(occupant);
    }
    predecessor = NULL;
}

static bool has_id(const coap_session_t *session, const uint8_t *id)
{
    const coap_bin_const_t *own = session->client_cid;

    return session->state == COAP_SESSION_STATE_ESTABLISHED && own != NULL &&
           memcmp(own->s, id, own->length) == 0;
}

static coap_session_t *session_with_id(const coap_endpoint_t *endpoint, const uint8_t *id)
{
    coap_session_t *each = endpoint->sessions;

    while (each != NULL && !has_id(each, id)) {
        each = each->hh.next;
    }
    return each;
}

/* wolfSSL takes the pending peer only for a record that is authentic and newer than any other. */
static void follow_peer(coap_session_t *session)
{
    const coap_address_t *known = &session->addr_info.remote;
    const void *peer;
    unsigned size;

    if (arriving != NULL &&
        wolfSSL_dtls_get0_peer(ssl_of(session), &peer, &size) == WOLFSSL_SUCCESS &&
        (size != known->size || memcmp(peer, &known->addr, size) != 0)) {
        session->addr_info = arriving->addr_info;
        session->ifindex = arriving->ifindex;
        /* The record does not prove its address, so it puts nobody else out of it. */
        file_under_address(session, session_at(session->endpoint, &session->addr_info) == NULL);
    }
}

/* wolfSSL_dtls_set_pending_peer is left out of a build that has no sockets. */
static void propose_peer(WOLFSSL *ssl, void *address, unsigned size)
{
    if (ssl != NULL) {
        wolfssl_local_SockAddrSet(&ssl->buffers.dtlsCtx.pendingPeer, address, size, ssl->heap);
        ssl->buffers.dtlsCtx.processingPendingRecord = 0;
    }
}

static void receive_from_elsewhere(coap_session_t *session)
{
    coap_address_t sender = arriving->addr_info.remote;
    WOLFSSL *ssl = ssl_of(session);

    /* What is left of an earlier datagram is read first, and says nothing of this sender. */
    if (ssl->buffers.inputBuffer.idx >= ssl->buffers.inputBuffer.length) {
        propose_peer(ssl, &sender.addr, sender.size);
    }
    coap_dtls_receive(session, arriving->payload, arriving->length);
    follow_peer(session);
    /* Otherwise a later record could confirm the sender of one that was dropped. */
    propose_peer(ssl_of(session), NULL, 0);
}

/* The linker sends libcoap's call here. NULL tells it that nothing more is to be done. */
coap_session_t *__wrap_coap_endpoint_get_session(coap_endpoint_t *endpoint,
                                                 const coap_packet_t *packet, coap_tick_t now)
{
    if (endpoint->proto != COAP_PROTO_DTLS) {
        return __real_coap_endpoint_get_session(endpoint, packet, now);
    }
    coap_session_t *occupant = session_at(endpoint, &packet->addr_info), *named;
    const uint8_t *id =
        wolfSSL_dtls_cid_parse(packet->payload, (unsigned)packet->length, COAP_DTLS_CID_LENGTH);

    arriving = packet;
    if (starts_a_hello(packet) &&
        (occupant == NULL || !qr_session_began_with(occupant, packet->payload + RANDOM_AT))) {
        greet(endpoint, occupant, now);
        occupant = NULL;
    } else if (id != NULL && (occupant == NULL || !has_id(occupant, id)) &&
               (named = session_with_id(endpoint, id)) != NULL) {
        receive_from_elsewhere(named);
        occupant = NULL;
    }
    arriving = NULL;
    if (occupant != NULL) {
        qr_session_heard(occupant, packet->length);
    }
    return occupant == NULL ? NULL : __real_coap_endpoint_get_session(endpoint, packet, now);
}

/* The linker sends each decrypted message here, before libcoap answers it. */
int __wrap_coap_handle_dgram(coap_context_t *context, coap_session_t *session, uint8_t *message,
                             size_t length)
{
    follow_peer(session);
    qr_session_renew(session);
    return __real_coap_handle_dgram(context, session, message, length);
}

ssize_t __real_coap_netif_dgrm_write(coap_session_t *session, const uint8_t *bytes, size_t length);
ssize_t __wrap_coap_netif_dgrm_write(coap_session_t *session, const uint8_t *bytes, size_t length);

/* The linker sends every datagram here. One that is held back counts as lost. */
ssize_t __wrap_coap_netif_dgrm_write(coap_session_t *session, const uint8_t *bytes, size_t length)
{
    const WOLFSSL *ssl = session->proto == COAP_PROTO_DTLS ? ssl_of(session) : NULL;
    /* The client's Finished shows that it got our hello, and so is where it says. */
    bool is_free = session->proto != COAP_PROTO_DTLS || (ssl != NULL && ssl->options.handShakeDone);

    return is_free || qr_session_may_send(session, length)
               ? __real_coap_netif_dgrm_write(session, bytes, length)
               : (ssize_t)length;
}

bool qr_routing_start(void)
{
    return qr_system_take(cookie_secret, sizeof cookie_secret);
}

bool qr_routing_prepare(WOLFSSL *ssl)
{
    coap_address_t sender = arriving->addr_info.remote;
    uint64_t period = qr_now_ms() / COOKIE_PERIOD_MS;
    struct {
        uint8_t secret[SECRET_BYTES];
        uint64_t period;
    } keys[] = {{.period = period}, {.period = period - 1}};

    memcpy(keys[0].secret, cookie_secret, SECRET_BYTES);
    memcpy(keys[1].secret, cookie_secret, SECRET_BYTES);
    /* Choosing a side draws a new secret, so that must not be left to wolfSSL_accept. */
    wolfSSL_set_accept_state(ssl);
    /* wolfSSL ties a cookie to the peer's address only if it has been told that. */
    bool ok = wolfSSL_dtls_set_peer(ssl, &sender.addr, sender.size) == WOLFSSL_SUCCESS &&
              wolfSSL_send_hrr_cookie(ssl, (uint8_t *)&keys[0], sizeof *keys) == WOLFSSL_SUCCESS &&
              wolfSSL_set_hrr_cookie_secret_secondary(ssl, (uint8_t *)&keys[1], sizeof *keys) ==
                  WOLFSSL_SUCCESS &&
              wolfDTLS_SetChGoodCb(ssl, on_cookie, NULL) == WOLFSSL_SUCCESS;
    qr_wipe(keys, sizeof keys);
    return ok;
}
