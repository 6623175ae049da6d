#include "tls.h"

#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/error-ssl.h>
#include <wolfssl/internal.h>
#include <wolfssl/ssl.h>

#include "algorithms.h"
#include "glue/traffic.h"
#include "known.h"
#include "names.h"
#include "next_key.h"
#include "psk.h"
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
#ifdef OPENSSL_EXTRA
    error = error == WOLFSSL_X509_V_ERR_CERT_HAS_EXPIRED     ? ASN_AFTER_DATE_E
            : error == WOLFSSL_X509_V_ERR_CERT_NOT_YET_VALID ? ASN_BEFORE_DATE_E
                                                             : error;
#endif
    return error == ASN_AFTER_DATE_E    ? QR_EXPIRED_CERTIFICATE
           : error == ASN_BEFORE_DATE_E ? QR_PREMATURE_CERTIFICATE
                                        : otherwise;
}

#ifdef QR_PROFILE_FAST
/* Returns whether the session can do without a CA. */
static bool take_shortcuts(qr_client *client, WOLFSSL *ssl)
{
    const qr_client_config *config = client->internal.config;

    wolfSSL_set_verify(ssl, config->verify ? WOLFSSL_VERIFY_PEER : WOLFSSL_VERIFY_NONE, NULL);
    /* It would keep a second copy of the session's secret, which nothing frees. */
    ssl->options.internalCacheOff = 1;
    if (config->pin != NULL) {
        qr_pin_require(ssl);
    }
    client->internal.offered_ticket = config->ticket != NULL && qr_ticket_offer(config, ssl);
    qr_next_key_offer(config->next_key);
    return config->pin != NULL || client->internal.offered_ticket;
}

/* Our server takes a ticket in place of a cookie, if the first hello has a key share. It keeps
 * nothing before that hello is whole, so it must be one datagram. */
static bool hello_has_room_for_share(const WOLFSSL *ssl, int group, const char *name)
{
    enum { THE_REST = 200, CURVE = 65, ML_KEM_512 = 800, LARGEST = 1665 };
    size_t share = group == WOLFSSL_ML_KEM_512                                     ? ML_KEM_512
                   : group == WOLFSSL_ECC_SECP256R1 || group == WOLFSSL_ECC_X25519 ? CURVE
                                                                                   : LARGEST;

    return THE_REST + share + ssl->session->ticketLen + ssl->suites->hashSigAlgoSz +
               (name == NULL ? 0 : strlen(name)) <=
           ssl->dtlsMtuSz;
}

static bool offer_cipher(WOLFSSL *ssl, const char *name)
{
    int suite = qr_cipher_suite(name);
    const byte encoded[] = {(byte)(suite >> 8), (byte)suite};

    return suite != 0 &&
           wolfSSL_set_cipher_list_bytes(ssl, encoded, sizeof encoded) == WOLFSSL_SUCCESS;
}
#endif

static bool is_any_ml_dsa(const char *sig)
{
    return strcmp(sig, "ml-dsa") == 0;
}

static bool accepts(const char *wanted, const char *sig)
{
    return wanted == NULL || strcmp(wanted, sig) == 0 ||
           (is_any_ml_dsa(wanted) && strncmp(wanted, sig, strlen(wanted)) == 0);
}

/* Keeps those of wolfSSL's own list that `sig` stands for. Returns whether any is left. */
static bool offer_only(WOLFSSL *ssl, const char *sig)
{
    /* Every level of ML-DSA has the same first byte. */
    int mask = is_any_ml_dsa(sig) ? 0xff00 : 0xffff;
    int wanted = is_any_ml_dsa(sig) ? 0x0900 : qr_sig_scheme(sig);
    Suites *offer = ssl->suites;
    word16 kept = 0;

    for (word16 i = 0; offer != NULL && i < offer->hashSigAlgoSz; i += 2) {
        if (((offer->hashSigAlgo[i] << 8 | offer->hashSigAlgo[i + 1]) & mask) == wanted) {
            memmove(offer->hashSigAlgo + kept, offer->hashSigAlgo + i, 2);
            kept += 2;
        }
    }
    return kept != 0 && (offer->hashSigAlgoSz = kept) != 0;
}

static int format_of(const uint8_t *bytes, size_t length)
{
    return length != 0 && bytes[0] == (ASN_SEQUENCE | ASN_CONSTRUCTED) ? WOLFSSL_FILETYPE_ASN1
                                                                       : WOLFSSL_FILETYPE_PEM;
}

static qr_status present_certificate(qr_client *client, WOLFSSL *ssl)
{
#ifdef QR_WITH_MUTUAL
    const qr_client_config *config = client->internal.config;
    int loaded = wolfSSL_use_certificate_chain_buffer_format(
        ssl, config->client_chain, (long)config->client_chain_length,
        format_of(config->client_chain, config->client_chain_length));

    if (loaded == WOLFSSL_SUCCESS) {
        loaded =
            wolfSSL_use_PrivateKey_buffer(ssl, config->client_key, (long)config->client_key_length,
                                          format_of(config->client_key, config->client_key_length));
    }
    if (loaded != WOLFSSL_SUCCESS) {
        client->detail = loaded;
        return QR_BAD_CLIENT_KEY;
    }
    return QR_OK;
#else
    (void)client;
    (void)ssl;
    return QR_BAD_ARGUMENT;
#endif
}

/* They are loaded here because libcoap does not report a CA that fails to load. */
static qr_status trust_cas(qr_client *client, WOLFSSL *ssl)
{
    qr_der rest = {client->internal.config->ca, client->internal.config->ca_length};
    int format = format_of(rest.bytes, rest.length);

    do {
        qr_der ca = format == WOLFSSL_FILETYPE_PEM ? rest : qr_der_take(&rest, NULL);
        int loaded = wolfSSL_CTX_load_verify_buffer(ssl->ctx, ca.bytes, (long)ca.length, format);
        if (loaded != WOLFSSL_SUCCESS) {
            client->detail = loaded;
            return date_failure_or(loaded, QR_BAD_CA);
        }
    } while (format == WOLFSSL_FILETYPE_ASN1 && rest.length != 0);
    return QR_OK;
}

/* RFC 6066, section 3, allows only a host name. */
static const char *name_to_send(const qr_client_config *config)
{
    const char *name = config->sni != NULL ? config->sni : config->server_name;

    return name != NULL && qr_name_kind_of(name) == QR_HOST_NAME ? name : NULL;
}

static qr_status trust(qr_client *client, WOLFSSL *ssl, bool needs_ca)
{
    const qr_client_config *config = client->internal.config;

    if (config->known_key != NULL) {
#ifdef QR_WITH_KNOWN
        return qr_known_require(config, ssl);
#else
        return QR_BAD_ARGUMENT;
#endif
    }
    qr_status status = needs_ca ? trust_cas(client, ssl) : QR_OK;
    return status == QR_OK && !qr_name_require(ssl, config->server_name) ? QR_BAD_ARGUMENT : status;
}

static qr_status configure(qr_client *client, WOLFSSL *ssl)
{
    const qr_client_config *config = client->internal.config;
    int group = qr_kex_group(config->kex);

    /* The server asks for a cookie first, so a share in the first hello would be wasted. */
    if (wolfSSL_set_groups(ssl, &group, 1) != WOLFSSL_SUCCESS ||
        wolfSSL_NoKeyShares(ssl) != WOLFSSL_SUCCESS) {
        return QR_TLS_ERROR;
    }
    if (wolfSSL_dtls_set_mtu(ssl, config->mtu != 0 ? config->mtu : COAP_DEFAULT_MTU) !=
        WOLFSSL_SUCCESS) {
        return QR_BAD_ARGUMENT;
    }
    bool needs_ca = true;
#ifdef QR_PROFILE_FAST
    const char *name = name_to_send(config);
    if (!offer_cipher(ssl, config->cipher != NULL ? config->cipher : "chacha20-poly1305")) {
        return QR_BAD_ARGUMENT;
    }
    if (wolfSSL_dtls_cid_use(ssl) != WOLFSSL_SUCCESS ||
        (name != NULL && wolfSSL_UseSNI(ssl, WOLFSSL_SNI_HOST_NAME, name, (word16)strlen(name)) !=
                             WOLFSSL_SUCCESS)) {
        return QR_TLS_ERROR;
    }
    needs_ca = !take_shortcuts(client, ssl);
#else
    if (config->pin != NULL || config->ticket != NULL ||
        (config->cipher != NULL && qr_cipher_suite(config->cipher) == 0)) {
        return QR_BAD_ARGUMENT;
    }
#endif
    if (config->psk != NULL) {
#ifdef QR_WITH_PSK
        return qr_psk_offer(config, ssl);
#else
        return QR_BAD_ARGUMENT;
#endif
    }
    qr_status status = config->client_key == NULL ? QR_OK : present_certificate(client, ssl);
    if (status == QR_OK && config->verify) {
        status = trust(client, ssl, needs_ca);
    }
    /* This comes last, since loading a key makes the list anew. */
    if (status == QR_OK && config->offers_only_sig && config->sig != NULL &&
        !offer_only(ssl, config->sig)) {
        status = QR_BAD_ARGUMENT;
    }
#ifdef QR_PROFILE_FAST
    if (status == QR_OK && client->internal.offered_ticket &&
        hello_has_room_for_share(ssl, group, name) &&
        wolfSSL_UseKeyShare(ssl, (word16)group) != WOLFSSL_SUCCESS) {
        status = QR_TLS_ERROR;
    }
#endif
    return status;
}

bool qr_tls_set_up(qr_client *client, WOLFSSL *ssl)
{
    client->internal.outcome = configure(client, ssl);
    return client->internal.outcome == QR_OK;
}

#ifdef QR_PROFILE_FAST
coap_session_t *qr_tls_start(qr_client *client, const coap_address_t *server)
{
    return coap_new_client_session(client->internal.context, NULL, server, COAP_PROTO_DTLS);
}
#else
static int on_setup(void *ssl, coap_dtls_pki_t *setup)
{
    return qr_tls_set_up(setup->cn_call_back_arg, ssl);
}

coap_session_t *qr_tls_start(qr_client *client, const coap_address_t *server)
{
    coap_dtls_pki_t setup = {
        .version = COAP_DTLS_PKI_SETUP_VERSION,
        .verify_peer_cert = client->internal.config->verify,
        .client_sni = (char *)name_to_send(client->internal.config),
        .additional_tls_setup_call_back = on_setup,
        .cn_call_back_arg = client,
        .pki_key.key_type = COAP_PKI_KEY_ASN1,
    };
    return coap_new_client_session_pki(client->internal.context, NULL, server, COAP_PROTO_DTLS,
                                       &setup);
}
#endif

static const char *signature_named(int algorithm, int hash)
{
    switch (algorithm) {
    case ecc_dsa_sa_algo:
        /* wolfSSL names no curve, but in TLS 1.3 each has its own hash. */
        return hash == sha256_mac ? "ecdsa-p256" : "ecdsa-p384";
    case ed25519_sa_algo:
        return "ed25519";
    case mldsa_44_sa_algo:
        return "ml-dsa-44";
    case mldsa_65_sa_algo:
        return "ml-dsa-65";
    case mldsa_87_sa_algo:
        return "ml-dsa-87";
    default:
        return "unknown";
    }
}

static void note_session(qr_client *client, WOLFSSL *ssl)
{
    client->kex = qr_kex_from_curve_name(wolfSSL_get_curve_name(ssl));
    client->cipher = qr_cipher_from_suite(wolfSSL_get_current_cipher_suite(ssl));
    if (wolfSSL_session_reused(ssl)) {
        client->session = "resumed";
    } else if (client->certificates == 0 && client->internal.config->psk != NULL) {
        client->session = "psk";
    } else {
        /* chain.c notes every certificate, and has compared a raw key. */
        client->session = client->certificates == 0              ? "known"
                          : client->internal.config->pin != NULL ? "pinned"
                                                                 : "full";
        client->sig = signature_named(ssl->options.peerSigAlgo, ssl->options.peerHashAlgo);
    }
#ifdef QR_WITH_MUTUAL
    if (ssl->options.sendVerify == SEND_CERT) {
        client->client_sig = signature_named(ssl->options.sigAlgo, ssl->options.hashAlgo);
    }
#endif
}

qr_status qr_tls_read_back(qr_client *client)
{
    const qr_client_config *config = client->internal.config;
    WOLFSSL *ssl = ssl_of(client->internal.session);

    if (ssl == NULL) {
        return QR_TLS_ERROR;
    }
    note_session(client, ssl);
    if (wolfSSL_version(ssl) != DTLS1_3_VERSION) {
        return QR_WRONG_VERSION;
    }
    /* Without a signature, the server may also have done without the key exchange. */
    if (strcmp(client->kex, config->kex) != 0 || (client->sig == NULL && ssl->options.noPskDheKe)) {
        return QR_WRONG_GROUP;
    }
    if (client->sig != NULL && !accepts(config->sig, client->sig)) {
        return QR_WRONG_SIGNATURE;
    }
    if (config->cipher != NULL && strcmp(client->cipher, config->cipher) != 0) {
        return QR_WRONG_CIPHER;
    }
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
    qr_next_key_offer(NULL);
#ifdef QR_WITH_KNOWN
    qr_known_end();
#endif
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
    if (qr_traffic_heard_dtls_1_2) {
        return QR_WRONG_VERSION;
    }
    if (wolfSSL_get_alert_history(ssl, &alerts) == WOLFSSL_SUCCESS && alerts.last_rx.code >= 0) {
        client->detail = alerts.last_rx.code;
        return client->detail == wolfssl_alert_protocol_version ? QR_WRONG_VERSION : QR_REFUSED;
    }
    client->detail = wolfSSL_get_error(ssl, WOLFSSL_FATAL_ERROR);
    /* A server that does not know the key's identity shows its certificate instead. */
    if (client->internal.config->psk != NULL && client->certificates != 0) {
        return QR_PSK_NOT_ACCEPTED;
    }
    switch (client->detail) {
    case ASN_NO_SIGNER_E:
    case ASN_SELF_SIGNED_E:
    case ASN_SIG_CONFIRM_E:
    case ASN_PATHLEN_INV_E:
    case NOT_CA_ERROR:
        return QR_UNTRUSTED_CERTIFICATE;
#ifdef QR_PROFILE_FAST
    case QR_NOT_THE_PIN:
        return QR_WRONG_CERTIFICATE;
#endif
    case DOMAIN_NAME_MISMATCH:
    case IPADDR_MISMATCH:
        return QR_WRONG_NAME;
    case VERSION_ERROR:
        return QR_WRONG_VERSION;
    default:
        return date_failure_or(client->detail, QR_TLS_ERROR);
    }
}
