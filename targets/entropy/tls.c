#include "tls.h"

#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/error-ssl.h>
#include <wolfssl/internal.h>
#include <wolfssl/ssl.h>

#include "algorithms.h"
#ifdef QR_PROFILE_FAST
#include "pin.h"
#include "ticket.h"
#endif

static WOLFSSL *ssl_of(const coap_session_t *session)
{
    WOLFSSL **handle = coap_session_get_tls(session, NULL);
    return handle == NULL ? NULL : *handle;
}

static qr_status date_failure_or(int error, qr_status otherwise)
{
    switch (error) {
    case ASN_AFTER_DATE_E:
    case WOLFSSL_X509_V_ERR_CERT_HAS_EXPIRED:
        return QR_EXPIRED_CERTIFICATE;
    case ASN_BEFORE_DATE_E:
    case WOLFSSL_X509_V_ERR_CERT_NOT_YET_VALID:
        return QR_PREMATURE_CERTIFICATE;
    default:
        return otherwise;
    }
}

#ifdef QR_PROFILE_FAST
/* Returns whether the session can do without a CA. */
static bool take_shortcuts(qr_client *client, WOLFSSL *ssl)
{
    const qr_client_config *config = client->internal.config;

    /* libcoap's callback only grants exceptions that we never ask for, and copies the certificate.
     */
    wolfSSL_set_verify(ssl, config->verify ? WOLFSSL_VERIFY_PEER : WOLFSSL_VERIFY_NONE, NULL);
    /* It would keep a second copy of the session's secret, which nothing frees. */
    ssl->options.internalCacheOff = 1;
    if (config->pin != NULL) {
        qr_pin_require(ssl, config->pin);
    }
    client->internal.offered_ticket = config->ticket != NULL && qr_ticket_offer(config, ssl);
    return config->pin != NULL || client->internal.offered_ticket;
}

static bool offer_cipher(WOLFSSL *ssl, const char *name)
{
    int suite = qr_cipher_suite(name);
    const byte encoded[] = {(byte)(suite >> 8), (byte)suite};

    return suite != 0 &&
           wolfSSL_set_cipher_list_bytes(ssl, encoded, sizeof encoded) == WOLFSSL_SUCCESS;
}
#endif

static qr_status configure(qr_client *client, WOLFSSL *ssl)
{
    const qr_client_config *config = client->internal.config;
    int group = qr_kex_group(config->kex);

    /* The server always asks for a cookie first, so a share in the first hello is wasted. */
    if (wolfSSL_set_groups(ssl, &group, 1) != WOLFSSL_SUCCESS ||
        wolfSSL_NoKeyShares(ssl) != WOLFSSL_SUCCESS) {
        return QR_TLS_ERROR;
    }
    if (config->mtu != 0 && wolfSSL_dtls_set_mtu(ssl, config->mtu) != WOLFSSL_SUCCESS) {
        return QR_BAD_ARGUMENT;
    }
    bool needs_ca = true;
#ifdef QR_PROFILE_FAST
    if (config->cipher != NULL && !offer_cipher(ssl, config->cipher)) {
        return QR_BAD_ARGUMENT;
    }
    needs_ca = !take_shortcuts(client, ssl);
#else
    if (config->pin != NULL || config->ticket != NULL ||
        (config->cipher != NULL && qr_cipher_suite(config->cipher) == 0)) {
        return QR_BAD_ARGUMENT;
    }
#endif
    if (!config->verify) {
        return QR_OK;
    }
    /* Loaded here because libcoap does not report a CA that fails to load. */
    int loaded =
        needs_ca ? wolfSSL_CTX_load_verify_buffer(wolfSSL_get_SSL_CTX(ssl), config->ca,
                                                  (long)config->ca_length, WOLFSSL_FILETYPE_ASN1)
                 : WOLFSSL_SUCCESS;
    if (loaded != WOLFSSL_SUCCESS) {
        client->detail = loaded;
        return date_failure_or(loaded, QR_BAD_CA);
    }
    return wolfSSL_check_domain_name(ssl, config->server_name) == WOLFSSL_SUCCESS ? QR_OK
                                                                                  : QR_TLS_ERROR;
}

static int on_setup(void *ssl, coap_dtls_pki_t *setup)
{
    qr_client *client = setup->cn_call_back_arg;
    client->internal.outcome = configure(client, ssl);
    return client->internal.outcome == QR_OK;
}

coap_session_t *qr_tls_start(qr_client *client, const coap_address_t *server)
{
    const qr_client_config *config = client->internal.config;
    coap_dtls_pki_t setup = {
        .version = COAP_DTLS_PKI_SETUP_VERSION,
        .verify_peer_cert = config->verify,
        .client_sni = (char *)config->server_name,
        .additional_tls_setup_call_back = on_setup,
        .cn_call_back_arg = client,
#ifdef WOLFSSL_DTLS_CID
        .use_cid = 1,
#endif
        .pki_key.key_type = COAP_PKI_KEY_ASN1,
    };
    return coap_new_client_session_pki(client->internal.context, NULL, server, COAP_PROTO_DTLS,
                                       &setup);
}

qr_status qr_tls_read_back(qr_client *client)
{
    const qr_client_config *config = client->internal.config;
    WOLFSSL *ssl = ssl_of(client->internal.session);
    int signature = 0;

    if (ssl == NULL) {
        return QR_TLS_ERROR;
    }
    wolfSSL_get_peer_signature_type_nid(ssl, &signature);
    client->kex = qr_kex_from_curve_name(wolfSSL_get_curve_name(ssl));
    bool is_resumed = wolfSSL_session_reused(ssl);
    client->sig = is_resumed ? NULL : qr_sig_from_nid(signature);
    client->session = is_resumed ? "resumed" : config->pin != NULL ? "pinned" : "full";
    client->cipher = qr_cipher_from_suite(wolfSSL_get_current_cipher_suite(ssl));

    if (wolfSSL_version(ssl) != DTLS1_3_VERSION) {
        return QR_WRONG_VERSION;
    }
    if (strcmp(client->kex, config->kex) != 0) {
        return QR_WRONG_GROUP;
    }
    if (!is_resumed && strcmp(client->sig, config->sig) != 0) {
        return QR_WRONG_SIGNATURE;
    }
    if (config->cipher != NULL && strcmp(client->cipher, config->cipher) != 0) {
        return QR_WRONG_CIPHER;
    }
#ifdef QR_PROFILE_FAST
    if (is_resumed && !qr_ticket_had_fresh_exchange(ssl)) {
        return QR_WRONG_GROUP;
    }
#endif
    client->verified = config->verify;
    return QR_OK;
}

#ifdef QR_PROFILE_FAST
void qr_tls_repeat(qr_client *client)
{
    WOLFSSL *ssl = ssl_of(client->internal.session);

    if (ssl == NULL) {
        return;
    }
    /* Only an acknowledgement makes the server repeat its flight, and wolfSSL sends one for each
     * record once. So a second loss would leave both ends waiting. */
    if (ssl->msgsReceived.got_hello_retry_request != 0 && !ssl->msgsReceived.got_finished &&
        SendDtls13Ack(ssl) != 0) {
        return;
    }
    /* Our timer has expired, and wolfSSL must retransmit now. It would take this for the end of its
     * own short wait unless that is cleared, and give up at the seventh timeout unless its back-off
     * is reset. */
    ssl->dtls13FastTimeout = 0;
    wolfSSL_dtls_set_timeout_init(ssl, 1);
    wolfSSL_dtls_got_timeout(ssl);
}

void qr_tls_end(qr_client *client)
{
    WOLFSSL *ssl = client->verified ? ssl_of(client->internal.session) : NULL;

    if (ssl != NULL && client->internal.config->ticket != NULL) {
        qr_ticket_keep(client->internal.config, ssl);
    }
}
#else
void qr_tls_end(qr_client *client)
{
    (void)client;
}

void qr_ticket_forget(qr_ticket *ticket)
{
    (void)ticket;
}
#endif

qr_status qr_tls_failure(qr_client *client, const coap_session_t *session)
{
    WOLFSSL *ssl = ssl_of(session);
    WOLFSSL_ALERT_HISTORY alerts;

    if (ssl == NULL) {
        return QR_TLS_ERROR;
    }
    if (wolfSSL_get_alert_history(ssl, &alerts) == WOLFSSL_SUCCESS && alerts.last_rx.code >= 0) {
        client->detail = alerts.last_rx.code;
        return QR_REFUSED;
    }
    client->detail = wolfSSL_get_error(ssl, WOLFSSL_FATAL_ERROR);
    switch (client->detail) {
    case ASN_NO_SIGNER_E:
    case ASN_SELF_SIGNED_E:
    case ASN_SIG_CONFIRM_E:
        return QR_UNTRUSTED_CERTIFICATE;
#ifdef QR_PROFILE_FAST
    case QR_NOT_THE_PIN:
        return QR_WRONG_CERTIFICATE;
#endif
    case DOMAIN_NAME_MISMATCH:
        return QR_WRONG_NAME;
    case VERSION_ERROR:
        return QR_WRONG_VERSION;
    default:
        return date_failure_or(client->detail, QR_TLS_ERROR);
    }
}
