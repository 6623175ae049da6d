#include "identities.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "wipe.h"

enum { PEM_MAX = 32768, DER_MAX = 8192 };

/* Kept as DER because libcoap parses them again for every session. */
typedef struct identity {
    struct identity *next;
    const char *name;
    coap_dtls_key_t key;
    uint8_t certificate[DER_MAX];
    uint8_t private_key[DER_MAX];
} identity;

static identity *first, **last_link = &first;

/* Returns the DER length, or zero. */
static size_t read_pem(const char *folder, const char *name, bool is_key, uint8_t der[DER_MAX])
{
    char path[PATH_MAX];
    uint8_t pem[PEM_MAX];

    snprintf(path, sizeof path, "%s/%s.%s", folder, name, is_key ? "key" : "pem");
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        fprintf(stderr, "cannot read %s: %s\n", path, strerror(errno));
        return 0;
    }
    /* Unbuffered, so that the key is left in no buffer but ours. */
    setvbuf(file, NULL, _IONBF, 0);
    int pem_length = (int)fread(pem, 1, sizeof pem, file);
    fclose(file);
    int length = is_key ? wc_KeyPemToDer(pem, pem_length, der, DER_MAX, NULL)
                        : wc_CertPemToDer(pem, pem_length, der, DER_MAX, CERT_TYPE);
    qr_wipe(pem, sizeof pem);
    if (length <= 0) {
        fprintf(stderr, "%s is not a PEM %s\n", path, is_key ? "private key" : "certificate");
        return 0;
    }
    return (size_t)length;
}

/* libcoap would find out only during a handshake, and tell nobody. */
static bool is_usable(const coap_pki_key_asn1_t *pair)
{
    WOLFSSL_CTX *trial = wolfSSL_CTX_new(wolfDTLSv1_3_server_method());
    bool usable =
        trial != NULL &&
        wolfSSL_CTX_use_certificate_buffer(trial, pair->public_cert, (long)pair->public_cert_len,
                                           WOLFSSL_FILETYPE_ASN1) == WOLFSSL_SUCCESS &&
        wolfSSL_CTX_use_PrivateKey_buffer(trial, pair->private_key, (long)pair->private_key_len,
                                          WOLFSSL_FILETYPE_ASN1) == WOLFSSL_SUCCESS &&
        wolfSSL_CTX_check_private_key(trial) == WOLFSSL_SUCCESS;

    wolfSSL_CTX_free(trial);
    return usable;
}

bool qr_identities_load(const char *folder, const char *name)
{
    identity *added = calloc(1, sizeof *added);

    if (added == NULL) {
        perror(name);
        return false;
    }
    *last_link = added;
    last_link = &added->next;
    added->name = name;
    added->key.key_type = COAP_PKI_KEY_ASN1;

    coap_pki_key_asn1_t *pair = &added->key.key.asn1;
    pair->public_cert = added->certificate;
    pair->public_cert_len = read_pem(folder, name, false, added->certificate);
    pair->private_key = added->private_key;
    pair->private_key_len = read_pem(folder, name, true, added->private_key);
    if (pair->public_cert_len == 0 || pair->private_key_len == 0) {
        return false;
    }
    if (!is_usable(pair)) {
        fprintf(stderr, "%s/%s.key is not the key of %s.pem, or is of an unsupported kind\n",
                folder, name, name);
        return false;
    }
    return true;
}

coap_dtls_key_t *qr_identities_find(const char *name)
{
    for (identity *each = first; each != NULL; each = each->next) {
        if (strcasecmp(each->name, name) == 0) {
            return &each->key;
        }
    }
    return &first->key;
}

void qr_identities_free(void)
{
    while (first != NULL) {
        identity *next = first->next;
        qr_wipe(first, sizeof *first);
        free(first);
        first = next;
    }
    last_link = &first;
}
