#include "dtls.h"

#include <limits.h>
#include <wolfssl/error-ssl.h>
#include <wolfssl/internal.h>

#include "identities.h"
#include "psks.h"
#include "routing.h"
#include "sessions.h"

static const qr_options *options_of(const WOLFSSL *ssl)
{
    return qr_worker_of(wolfSSL_get_app_data(ssl))->service->options;
}

/* A ticket costs a datagram, so it goes only to a client that has shown it means to resume: by
 * offering the one mode that we accept, with a key exchange. It would also let a client in after
 * its certificate had expired or its key had been withdrawn. */
static void decide_on_tickets(WOLFSSL *ssl)
{
    wolfSSL_only_dhe_psk(ssl);
    if (ssl->options.verifyPeer || ssl->options.pskKeModes != 1 << PSK_DHE_KE) {
        wolfSSL_no_ticket_TLSv13(ssl);
    }
}

/* wolfSSL calls this once it has the whole hello of a client that was admitted. */
static int on_hello(WOLFSSL *ssl, int *alert, void *unused)
{
    const char *name = wolfSSL_get_servername(ssl, WOLFSSL_SNI_HOST_NAME);
    (void)unused;

    if (!qr_identities_use(ssl, name == NULL ? "" : name)) {
        *alert = access_denied;
        return fatal_return;
    }
    decide_on_tickets(ssl);
    return SSL_TLSEXT_ERR_OK;
}

/* libcoap is given no key, since it would parse it twice for every session. */
static int on_new_session(void *ssl, coap_dtls_pki_t *setup)
{
    const qr_options *options = options_of(ssl);
    (void)setup;

    /* A client that would take either gets the chain. */
    static const char kinds[] = {WOLFSSL_CERT_TYPE_X509, WOLFSSL_CERT_TYPE_RPK};

    qr_psks_accept(ssl);
    return qr_identities_use(ssl, "") &&
           wolfSSL_set_server_cert_type(ssl, kinds, sizeof kinds) == WOLFSSL_SUCCESS &&
           (options->group_count == 0 ||
            wolfSSL_set_groups(ssl, (int *)options->groups, options->group_count) ==
                WOLFSSL_SUCCESS) &&
           qr_routing_prepare(ssl);
}

int __real_ProcessPeerCerts(WOLFSSL *ssl, byte *input, word32 *index, word32 length);
int __wrap_ProcessPeerCerts(WOLFSSL *ssl, byte *input, word32 *index, word32 length);

/* The linker sends each client's Certificate message here. */
int __wrap_ProcessPeerCerts(WOLFSSL *ssl, byte *input, word32 *index, word32 length)
{
    qr_der list = qr_der_certificate_list((qr_der){input + *index, length});
    int verdict = __real_ProcessPeerCerts(ssl, input, index, length);

    if (verdict == 0 && !qr_session_accept_chain(wolfSSL_get_app_data(ssl), list)) {
        SendAlert(ssl, alert_fatal, certificate_revoked);
        return CRL_CERT_REVOKED;
    }
    return verdict;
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
    return qr_psks_load(options->psks) && qr_routing_start();
}

void qr_dtls_unload(void)
{
    qr_identities_free();
    qr_psks_free();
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

    coap_register_event_handler(context, qr_session_on_event);
    /* Each handshake holds a place. libcoap's own limit would let one client shut out the rest. */
    coap_context_set_max_handshake_sessions(context, UINT_MAX);
    return coap_context_set_pki(context, &setup);
}
