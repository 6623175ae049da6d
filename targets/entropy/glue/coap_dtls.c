/* libcoap's DTLS back end for the fast and stock profiles. libcoap's own is written against
 * wolfSSL's OpenSSL layer, and waits for the server's acknowledgement before it sends anything. */
#include "coap_config.h"

#include <coap3/coap_libcoap_build.h>
#include <wolfssl/options.h>
#include <wolfssl/internal.h>

#include "hkdf.h"
#include "tls.h"
#include "traffic.h"
#include "wipe.h"

/* A record's header with a connection id, its content type and its tag. */
enum { RECORD_OVERHEAD_BYTES = 5 + DTLS_CID_MAX_SIZE + 1 + 16 };

/* RFC 9147, section 4: the first byte of an encrypted record. */
enum { FORM_AND_EPOCH = 0xE3, IN_HANDSHAKE_EPOCH = 0x22 };

/* There is one client at a time. */
static struct {
    const uint8_t *bytes;
    size_t length;
} arrived;
static bool awaits_acknowledgement;

static int take_datagram(WOLFSSL *ssl, char *out, int room, void *session)
{
    int length = (int)arrived.length < room ? (int)arrived.length : room;
    (void)ssl;
    (void)session;

    if (length == 0) {
        return WOLFSSL_CBIO_ERR_WANT_READ;
    }
    memcpy(out, arrived.bytes, (size_t)length);
    arrived.length = 0;
    return length;
}

static int send_datagram(WOLFSSL *ssl, char *bytes, int length, void *context)
{
    coap_session_t *session = context;
    (void)ssl;

    /* wolfSSL also repeats our Finished unasked, when the server shows that it has missed it. */
    if (awaits_acknowledgement && (bytes[0] & FORM_AND_EPOCH) == IN_HANDSHAKE_EPOCH) {
        qr_traffic_note_timeout();
    }
    return coap_netif_available(session)
               ? (int)coap_netif_dgrm_write(session, (const uint8_t *)bytes, (size_t)length)
               : WOLFSSL_CBIO_ERR_GENERAL;
}

static bool must_wait(WOLFSSL *ssl, int outcome)
{
    int error = wolfSSL_get_error(ssl, outcome);

    return error == WOLFSSL_ERROR_WANT_READ || error == WOLFSSL_ERROR_WANT_WRITE;
}

/* Returns false if the handshake has failed. */
static bool shake_hands(WOLFSSL *ssl)
{
    int outcome = wolfSSL_connect(ssl);

    return outcome == WOLFSSL_SUCCESS || must_wait(ssl, outcome);
}

void *coap_dtls_new_client_session(coap_session_t *session)
{
    WOLFSSL_CTX *context = wolfSSL_CTX_new(wolfDTLSv1_3_client_method());

    if (context == NULL) {
        return NULL;
    }
    wolfSSL_CTX_SetIORecv(context, take_datagram);
    wolfSSL_CTX_SetIOSend(context, send_datagram);
    WOLFSSL *ssl = wolfSSL_new(context);
    /* The session has its own reference. */
    wolfSSL_CTX_free(context);
    if (ssl == NULL) {
        return NULL;
    }
    wolfSSL_SetIOReadCtx(ssl, session);
    wolfSSL_SetIOWriteCtx(ssl, session);
    awaits_acknowledgement = false;
    qr_hkdf_remember();
    if (!qr_tls_set_up(qr_client_of(session), ssl) || !shake_hands(ssl)) {
        qr_hkdf_forget();
        wolfSSL_free(ssl);
        return NULL;
    }
    return ssl;
}

void coap_dtls_free_session(coap_session_t *session)
{
    WOLFSSL *ssl = session->tls;

    if (ssl != NULL) {
        if (ssl->options.handShakeDone && !ssl->options.sentNotify) {
            wolfSSL_shutdown(ssl);
        }
        qr_hkdf_forget();
        session->tls = NULL;
        wolfSSL_free(ssl);
        coap_handle_event_lkd(session->context, COAP_EVENT_DTLS_CLOSED, session);
    }
}

static int fail(coap_session_t *session, int outcome)
{
    if (wolfSSL_get_error(session->tls, outcome) != WOLFSSL_ERROR_ZERO_RETURN) {
        coap_handle_event_lkd(session->context, COAP_EVENT_DTLS_ERROR, session);
    }
    coap_session_disconnected_lkd(session, COAP_NACK_TLS_FAILED);
    return -1;
}

static int receive_in_handshake(coap_session_t *session, WOLFSSL *ssl)
{
    if (!shake_hands(ssl)) {
        return fail(session, WOLFSSL_FATAL_ERROR);
    }
    /* A client may send data once its Finished is out (RFC 8446, section 4.4.4). wolfSSL still
     * keeps that flight for repeating, until it is acknowledged. */
    if (ssl->options.connectState == WAIT_FINISHED_ACK) {
        qr_hkdf_forget();
        ssl->options.connectState = FINISHED_DONE;
        if (wolfSSL_connect(ssl) != WOLFSSL_SUCCESS) {
            return fail(session, WOLFSSL_FATAL_ERROR);
        }
        awaits_acknowledgement = true;
        coap_session_establish(session);
    }
    return 0;
}

/* It is apart, so that its buffer is not on the stack under a signature's check. */
__attribute__((noinline)) static int receive_in_session(coap_session_t *session, WOLFSSL *ssl)
{
    uint8_t message[COAP_RXBUFFER_SIZE];
    int length = wolfSSL_read(ssl, message, sizeof message);

    if (length <= 0 && !must_wait(ssl, length)) {
        return fail(session, length);
    }
    /* An answer shows that the server has our Finished, even if its acknowledgement was lost. */
    if (awaits_acknowledgement && (length > 0 || ssl->dtls13Rtx.rtxRecords == NULL)) {
        Dtls13RtxFlushBuffered(ssl, 0);
        awaits_acknowledgement = false;
        coap_handle_event_lkd(session->context, COAP_EVENT_DTLS_CONNECTED, session);
    }
    if (length <= 0) {
        return 0;
    }
    int outcome = coap_handle_dgram(session->context, session, message, (size_t)length);
    qr_wipe(message, (size_t)length);
    return outcome;
}

int coap_dtls_receive(coap_session_t *session, const uint8_t *bytes, size_t length)
{
    arrived.bytes = bytes;
    arrived.length = length;
    int outcome = session->state == COAP_SESSION_STATE_HANDSHAKE
                      ? receive_in_handshake(session, session->tls)
                      : receive_in_session(session, session->tls);
    arrived.length = 0;
    return outcome;
}

ssize_t coap_dtls_send(coap_session_t *session, const uint8_t *bytes, size_t length)
{
    int sent = wolfSSL_write(session->tls, bytes, (int)length);

    return sent > 0 ? sent : must_wait(session->tls, sent) ? 0 : -1;
}

void *coap_dtls_get_tls(const coap_session_t *session, coap_tls_library_t *library)
{
    (void)library;
    return session == NULL || session->tls == NULL ? NULL : (void *)&session->tls;
}

unsigned coap_dtls_get_overhead(coap_session_t *session)
{
    (void)session;
    return RECORD_OVERHEAD_BYTES;
}

void coap_dtls_startup(void)
{
    wolfSSL_Init();
}

/* All that a session needs is in its own context, but libcoap takes NULL for a failure. */
void *coap_dtls_new_context(coap_context_t *context)
{
    return context;
}

void coap_dtls_free_context(void *context)
{
    (void)context;
}

int coap_dtls_context_check_keys_enabled(coap_context_t *context)
{
    (void)context;
    return 1;
}

int coap_dtls_is_supported(void)
{
    return 1;
}

int coap_tls_is_supported(void)
{
    return 0;
}

/* waiting.c has the handshake's timer, so libcoap is told of none. */
int coap_dtls_is_context_timeout(void)
{
    return 1;
}

coap_tick_t coap_dtls_get_context_timeout(void *context)
{
    (void)context;
    return 0;
}

coap_tick_t coap_dtls_get_timeout(coap_session_t *session, coap_tick_t now)
{
    (void)session;
    (void)now;
    return 0;
}

int coap_dtls_handle_timeout(coap_session_t *session)
{
    (void)session;
    return 0;
}
