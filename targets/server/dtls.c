#include "dtls.h"

#include <wolfssl/internal.h>

#include "identities.h"
#include "worker.h"

/* A client that dies half way holds its place for 30 seconds. With libcoap's default of 100, one
 * failing cell would lock the next ones out. */
enum { MOST_HANDSHAKES = 1000 };

static qr_service *service_of(const coap_session_t *session)
{
    return ((qr_worker *)coap_context_get_app_data(coap_session_get_context(session)))->service;
}

/* A session's app data is set while it holds one of the places. */
static bool admit(coap_session_t *session)
{
    qr_service *service = service_of(session);
    const struct sockaddr *client = &coap_session_get_addr_remote(session)->addr.sa;

    if (coap_session_get_app_data(session) != NULL) {
        return true;
    }
    if (++service->sessions > service->options->most_sessions ||
        qr_limiter_charge(service->limiter, client, false, 1, 0) != 0) {
        service->sessions--;
        service->refused_handshakes++;
        return false;
    }
    coap_session_set_app_data(session, service);
    return true;
}

static int on_event(coap_session_t *session, coap_event_t event)
{
    qr_service *service = coap_session_get_app_data(session);

    if (service != NULL && event == COAP_EVENT_DTLS_CONNECTED) {
        service->handshakes++;
    } else if (service != NULL &&
               (event == COAP_EVENT_DTLS_CLOSED || event == COAP_EVENT_DTLS_ERROR ||
                event == COAP_EVENT_SERVER_SESSION_DEL)) {
        service->sessions--;
        coap_session_set_app_data(session, NULL);
    }
    return 0;
}

/* A ticket costs a datagram, so it goes only to a client that has shown it means to resume: by
 * offering the one mode that we accept, with a key exchange. It would also let a client in after
 * its certificate had expired. */
static void decide_on_tickets(WOLFSSL *ssl, const qr_options *options)
{
    wolfSSL_only_dhe_psk(ssl);
    if (options->client_ca != NULL || ssl->options.pskKeModes != 1 << PSK_DHE_KE) {
        wolfSSL_no_ticket_TLSv13(ssl);
    }
}

/* wolfSSL calls this once the cookie has shown the address to be real, and before any costly work.
 */
static int on_hello(WOLFSSL *ssl, int *alert, void *unused)
{
    const char *name = wolfSSL_get_servername(ssl, WOLFSSL_SNI_HOST_NAME);
    (void)unused;

    if (!admit(wolfSSL_get_app_data(ssl)) || !qr_identities_use(ssl, name == NULL ? "" : name)) {
        *alert = access_denied;
        return fatal_return;
    }
    decide_on_tickets(ssl, service_of(wolfSSL_get_app_data(ssl))->options);
    return SSL_TLSEXT_ERR_OK;
}

/* libcoap is given no key, since it would parse it twice for every session. */
static int on_new_session(void *ssl, coap_dtls_pki_t *setup)
{
    const qr_options *options = service_of(wolfSSL_get_app_data(ssl))->options;
    int verify = WOLFSSL_VERIFY_PEER | WOLFSSL_VERIFY_FAIL_IF_NO_PEER_CERT;
    (void)setup;

    wolfSSL_set_verify(ssl, options->client_ca == NULL ? WOLFSSL_VERIFY_NONE : verify, NULL);
    return qr_identities_use(ssl, "") &&
           (options->group_count == 0 ||
            wolfSSL_set_groups(ssl, (int *)options->groups, options->group_count) ==
                WOLFSSL_SUCCESS);
}

bool qr_dtls_load(const qr_options *options)
{
    for (int i = 0; i < options->name_count; i++) {
        WOLFSSL_CTX *identity =
            qr_identities_load(options->pki, options->names[i], options->client_ca);
        if (identity == NULL) {
            return false;
        }
        wolfSSL_CTX_set_servername_callback(identity, on_hello);
    }
    return true;
}

void qr_dtls_unload(void)
{
    qr_identities_free();
}

bool qr_dtls_enable(coap_context_t *context)
{
    coap_dtls_pki_t setup = {
        .version = COAP_DTLS_PKI_SETUP_VERSION,
        /* Otherwise libcoap asks for revocation lists, without which wolfSSL skips a client's
         * certificate and then fails. Each session says for itself whether it wants one. */
        .verify_peer_cert = 1,
        .additional_tls_setup_call_back = on_new_session,
        .pki_key.key_type = COAP_PKI_KEY_DEFINE,
    };

    coap_register_event_handler(context, on_event);
    coap_context_set_max_handshake_sessions(context, MOST_HANDSHAKES);
    return coap_context_set_pki(context, &setup);
}
