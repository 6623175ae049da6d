#include "suite.h"

#include <stdio.h>
#include <string.h>
#include <wolfssl/openssl/evp.h>

#include "algorithms.h"
#include "qrig/port.h"

/* AES-256 throughout, as in the paper. */
#define TLS13_CIPHER "TLS13-AES256-GCM-SHA384"
#define TLS12_CIPHERS "ECDHE-RSA-AES256-GCM-SHA384:ECDHE-ECDSA-AES256-GCM-SHA384"

int qr_wolfssl_random(unsigned char *out, unsigned length)
{
    return qr_port_random(out, length) < 0 ? RNG_FAILURE_E : 0;
}

static WOLFSSL_CTX *new_context(bool is_tls12, bool is_server)
{
    WOLFSSL_CTX *context = wolfSSL_CTX_new(
        is_tls12 ? (is_server ? wolfTLSv1_2_server_method() : wolfTLSv1_2_client_method())
                 : (is_server ? wolfTLSv1_3_server_method() : wolfTLSv1_3_client_method()));

    if (context != NULL &&
        wolfSSL_CTX_set_cipher_list(context, is_tls12 ? TLS12_CIPHERS : TLS13_CIPHER) != 1) {
        wolfSSL_CTX_free(context);
        return NULL;
    }
    return context;
}

static bool is_tls12(const qr_suite *suite)
{
    return strcmp(suite->tls, "1.2") == 0;
}

WOLFSSL_CTX *qr_suite_context(const qr_suite *suite, bool is_server)
{
    int groups[] = {qr_kex_group(suite->kex), 0}, count = 1;

    if (groups[0] == 0 || (!is_tls12(suite) && strcmp(suite->tls, "1.3") != 0)) {
        return NULL;
    }
    /* In TLS 1.2 the list must also cover the certificate's curve (RFC 8422, section 5.1). */
    if (is_tls12(suite) && strncmp(suite->sig, "ecdsa-", strlen("ecdsa-")) == 0) {
        groups[1] = strstr(suite->sig, "384") ? WOLFSSL_ECC_SECP384R1 : WOLFSSL_ECC_SECP256R1;
        count += groups[1] != groups[0];
    }
    WOLFSSL_CTX *context = new_context(is_tls12(suite), is_server);
    for (int i = 0; context != NULL && i < count; i++) {
        if (wolfSSL_CTX_UseSupportedCurve(context, (word16)groups[i]) != 1) {
            wolfSSL_CTX_free(context);
            context = NULL;
        }
    }
    if (context != NULL && !is_server) {
        wolfSSL_CTX_set_verify(context, WOLFSSL_VERIFY_PEER, NULL);
    }
    return context;
}

static unsigned give_key(const qr_psk *psk, unsigned char *key, unsigned room, const char **cipher)
{
    if (room < sizeof psk->key) {
        return 0;
    }
    memcpy(key, psk->key, sizeof psk->key);
    *cipher = TLS13_CIPHER;
    return sizeof psk->key;
}

static unsigned offer_psk(WOLFSSL *session, const char *hint, char *identity,
                          unsigned identity_room, unsigned char *key, unsigned room,
                          const char **cipher)
{
    const qr_psk *psk = wolfSSL_get_psk_callback_ctx(session);
    (void)hint;

    snprintf(identity, identity_room, "%s", psk->identity);
    return give_key(psk, key, room, cipher);
}

static unsigned find_psk(WOLFSSL *session, const char *identity, unsigned char *key, unsigned room,
                         const char **cipher)
{
    const qr_psk *psk = wolfSSL_get_psk_callback_ctx(session);

    return strcmp(identity, psk->identity) == 0 ? give_key(psk, key, room, cipher) : 0;
}

WOLFSSL_CTX *qr_psk_context(bool is_server)
{
    WOLFSSL_CTX *context = new_context(false, is_server);

    if (context != NULL) {
        wolfSSL_CTX_no_dhe_psk(context);
        if (is_server) {
            wolfSSL_CTX_set_psk_server_tls13_callback(context, find_psk);
        } else {
            /* It has no CA, so a server that answers with a certificate is refused. */
            wolfSSL_CTX_set_verify(context, WOLFSSL_VERIFY_PEER, NULL);
            wolfSSL_CTX_set_psk_client_tls13_callback(context, offer_psk);
        }
    }
    return context;
}

bool qr_psk_attach(WOLFSSL *session, const qr_psk *psk)
{
    return session != NULL && wolfSSL_set_psk_callback_ctx(session, (void *)psk) == 1 &&
           (wolfSSL_is_server(session) || wolfSSL_NoKeyShares(session) == 1);
}

bool qr_suite_prepare_client(const qr_suite *suite, WOLFSSL *session, const char *server_name)
{
    /* wolfSSL would otherwise free the exporter's secret when the handshake ends. */
    wolfSSL_KeepArrays(session);
    return wolfSSL_check_domain_name(session, server_name) == 1 &&
           (is_tls12(suite) || wolfSSL_UseKeyShare(session, (word16)qr_kex_group(suite->kex)) == 1);
}

void qr_suite_read_back(WOLFSSL *session, qr_suite *used)
{
    WOLFSSL_X509 *certificate = wolfSSL_get_peer_certificate(session);
    int kind = certificate == NULL ? 0 : wolfSSL_X509_get_pubkey_type(certificate), nid = 0;

    snprintf(used->tls, sizeof used->tls, "%s", wolfSSL_get_version(session) + strlen("TLSv"));
    snprintf(used->kex, sizeof used->kex, "%s",
             qr_kex_from_curve_name(wolfSSL_get_curve_name(session)));
    if (kind == RSAk || kind == ECDSAk) {
        WOLFSSL_EVP_PKEY *key = wolfSSL_X509_get_pubkey(certificate);
        int bits = wolfSSL_EVP_PKEY_bits(key);
        snprintf(used->sig, sizeof used->sig, "%s%d", kind == RSAk ? "rsa-" : "ecdsa-p", bits);
        wolfSSL_EVP_PKEY_free(key);
    } else {
        wolfSSL_get_peer_signature_type_nid(session, &nid);
        snprintf(used->sig, sizeof used->sig, "%s", qr_sig_from_nid(nid));
    }
    wolfSSL_X509_free(certificate);
}
