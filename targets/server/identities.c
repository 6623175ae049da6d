#include "identities.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <wolfssl/internal.h>

#include "der.h"
#include "wipe.h"

enum { PEM_MAX = 1 << 20 };

typedef struct identity {
    struct identity *next;
    const char *name;
    WOLFSSL_CTX *context;
    DerBuffer *raw_key; /* its certificate's SubjectPublicKeyInfo */
    bool is_mutual;
} identity;

typedef int loader(WOLFSSL_CTX *context, const unsigned char *data, long length, int format);

static identity *first, **last_link = &first;

static bool load_pem(WOLFSSL_CTX *context, const char *path, loader *load, const char *what)
{
    static uint8_t pem[PEM_MAX];
    FILE *file = fopen(path, "rb");

    if (file == NULL) {
        fprintf(stderr, "cannot read %s: %m\n", path);
        return false;
    }
    /* Unbuffered, so that a key is left in no buffer but ours. */
    setvbuf(file, NULL, _IONBF, 0);
    size_t length = fread(pem, 1, sizeof pem, file);
    fclose(file);
    bool loaded = load(context, pem, (long)length, WOLFSSL_FILETYPE_PEM) == WOLFSSL_SUCCESS;
    qr_wipe(pem, length);
    if (!loaded) {
        fprintf(stderr, "%s is not a PEM %s of a supported kind\n", path, what);
    }
    return loaded;
}

static bool keep_raw_key(identity *own)
{
    const DerBuffer *whole = own->context->certificate;
    qr_der subject = qr_der_certificate((qr_der){whole->buffer, whole->length}).subject;
    qr_der rest = {subject.bytes, (size_t)(whole->buffer + whole->length - subject.bytes)};

    qr_der_take(&rest, NULL);
    qr_der key = qr_der_take(&rest, NULL);
    if (AllocDer(&own->raw_key, (word32)key.length, CERT_TYPE, NULL) != 0) {
        return false;
    }
    memcpy(own->raw_key->buffer, key.bytes, key.length);
    return true;
}

WOLFSSL_CTX *qr_identities_load(const char *folder, const char *name, const char *client_ca)
{
    identity *added = calloc(1, sizeof *added);
    char certificate[PATH_MAX], key[PATH_MAX], own_clients[PATH_MAX];

    if (added == NULL || (added->context = wolfSSL_CTX_new(wolfDTLS_method())) == NULL) {
        fprintf(stderr, "no memory for %s\n", name);
        free(added);
        return NULL;
    }
    if (name[0] == '+') {
        snprintf(own_clients, sizeof own_clients, "%s/%s.clients.pem", folder, ++name);
        client_ca = own_clients;
    }
    added->name = name;
    added->is_mutual = client_ca != NULL;
    *last_link = added;
    last_link = &added->next;

    WOLFSSL_CTX *context = added->context;
    snprintf(certificate, sizeof certificate, "%s/%s.pem", folder, name);
    snprintf(key, sizeof key, "%s/%s.key", folder, name);
    if (!load_pem(context, certificate, wolfSSL_CTX_use_certificate_chain_buffer_format,
                  "certificate") ||
        !load_pem(context, key, wolfSSL_CTX_use_PrivateKey_buffer, "private key") ||
        (client_ca != NULL &&
         !load_pem(context, client_ca, wolfSSL_CTX_load_verify_buffer, "CA certificate"))) {
        return NULL;
    }
    if (wolfSSL_CTX_check_private_key(context) != WOLFSSL_SUCCESS) {
        fprintf(stderr, "%s is not the key of %s\n", key, certificate);
        return NULL;
    }
    return keep_raw_key(added) ? context : NULL;
}

/* RFC 8446, section 4.2.3, and the draft that adds ML-DSA. */
static int scheme_of(const WOLFSSL_CTX *context)
{
    switch (context->pkCurveOID) {
    case ECC_SECP256R1_OID:
        return 0x0403;
    case ECC_SECP384R1_OID:
        return 0x0503;
    case ECC_ED25519_OID:
        return 0x0807;
    default:
        return context->pkCurveOID == ML_DSA_44k   ? 0x0904
               : context->pkCurveOID == ML_DSA_65k ? 0x0905
                                                   : 0x0906;
    }
}

static bool accepts(const Suites *offer, const identity *own)
{
    for (word16 i = 0; offer != NULL && i + 1 < offer->hashSigAlgoSz; i += 2) {
        if ((offer->hashSigAlgo[i] << 8 | offer->hashSigAlgo[i + 1]) == scheme_of(own->context)) {
            return true;
        }
    }
    return false;
}

static const identity *find(const WOLFSSL *ssl, const char *name)
{
    const identity *accepted = NULL;

    for (const identity *each = first; each != NULL; each = each->next) {
        if (strcasecmp(each->name, name) == 0) {
            return each;
        }
        accepted = accepted == NULL && accepts(ssl->clSuites, each) ? each : accepted;
    }
    return accepted != NULL ? accepted : first;
}

/* RFC 7250. wolfSSL agrees to the kind, and then sends whatever it holds. */
static void show_raw_key_if_agreed(WOLFSSL *ssl, const identity *own)
{
    int kind;

    if (wolfSSL_get_negotiated_server_cert_type(ssl, &kind) != WOLFSSL_SUCCESS ||
        kind != WOLFSSL_CERT_TYPE_RPK) {
        return;
    }
    if (ssl->buffers.weOwnCert) {
        FreeDer(&ssl->buffers.certificate);
    }
    if (ssl->buffers.weOwnCertChain) {
        FreeDer(&ssl->buffers.certChain);
    }
    ssl->buffers.certificate = own->raw_key;
    ssl->buffers.certChain = NULL;
    ssl->buffers.certChainCnt = ssl->buffers.weOwnCert = ssl->buffers.weOwnCertChain = 0;
}

int __real_wc_CertGetPubKey(const byte *shown, word32 length, const byte **key, word32 *key_length);
int __wrap_wc_CertGetPubKey(const byte *shown, word32 length, const byte **key, word32 *key_length);

/* The linker sends wolfSSL's call here. To sign with Ed25519 it takes the public key from what it
 * has shown, and cannot read that if it is a raw key. */
int __wrap_wc_CertGetPubKey(const byte *shown, word32 length, const byte **key, word32 *key_length)
{
    for (const identity *each = first; each != NULL; each = each->next) {
        if (each->raw_key != NULL && shown == each->raw_key->buffer) {
            const DerBuffer *whole = each->context->certificate;
            return __real_wc_CertGetPubKey(whole->buffer, whole->length, key, key_length);
        }
    }
    return __real_wc_CertGetPubKey(shown, length, key, key_length);
}

bool qr_identities_use(WOLFSSL *ssl, const char *name)
{
    const identity *chosen = find(ssl, name);
    int verify = WOLFSSL_VERIFY_PEER | WOLFSSL_VERIFY_FAIL_IF_NO_PEER_CERT;

    wolfSSL_set_verify(ssl, chosen->is_mutual ? verify : WOLFSSL_VERIFY_NONE, NULL);
    /* wolfSSL copies everything but this, without which it picks the wrong level of ML-DSA. */
    ssl->pkCurveOID = chosen->context->pkCurveOID;
    if (wolfSSL_set_SSL_CTX(ssl, chosen->context) == NULL) {
        return false;
    }
    show_raw_key_if_agreed(ssl, chosen);
    return true;
}

WOLFSSL_CTX *qr_identities_context(size_t index)
{
    const identity *each = first;

    while (each != NULL && index-- != 0) {
        each = each->next;
    }
    return each == NULL ? NULL : each->context;
}

void qr_identities_free(void)
{
    while (first != NULL) {
        identity *next = first->next;
        wolfSSL_CTX_free(first->context);
        FreeDer(&first->raw_key);
        free(first);
        first = next;
    }
    last_link = &first;
}
