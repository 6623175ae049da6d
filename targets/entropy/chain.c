/* Stands between wolfSSL's TLS 1.3 and its check of the server's certificates, which
 * glue/wolfssl_internal.c has renamed. wolfSSL keeps nothing that says what the chain was. */
#include "tls.h"

#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/error-ssl.h>
#include <wolfssl/internal.h>

#include "known.h"
#include "names.h"
#include "pin.h"

/* RFC 8446, section 4.4.2. A server's message starts with an empty context. */
enum { LIST_LENGTH_AT = 1, LIST_AT = 4, LENGTH_BYTES = 3 };

int ProcessPeerCertsInWolfssl(WOLFSSL *ssl, byte *input, word32 *index, word32 length);

static void note_chain(qr_client *client, qr_der list)
{
    for (client->certificates = 0;
         list.length != 0 && client->certificates < QR_MOST_CERTIFICATES;) {
        qr_certificate_fields fields = qr_der_certificate(qr_der_take_certificate(&list));
        qr_signature *noted = &client->signatures[client->certificates++];

        *noted = (qr_signature){.length = (uint32_t)fields.signature.length};
        for (size_t i = 0; i < fields.algorithm.length; i++) {
            noted->algorithm = noted->algorithm << 8 | fields.algorithm.bytes[i];
        }
    }
}

/* A pin vouches for the server's own certificate, so wolfSSL is shown no other. */
static int check_first_alone(WOLFSSL *ssl, byte *input, word32 *index, word32 length,
                             word32 first_length)
{
    byte *field = input + *index + LIST_LENGTH_AT, sent[LENGTH_BYTES];
    word32 end = *index + length;

    memcpy(sent, field, sizeof sent);
    field[0] = (byte)(first_length >> 16);
    field[1] = (byte)(first_length >> 8);
    field[2] = (byte)first_length;
    int verdict = ProcessPeerCertsInWolfssl(ssl, input, index, LIST_AT + first_length);
    /* The transcript is hashed afterwards, and must be of what was sent. */
    memcpy(field, sent, sizeof sent);
    *index = end;
    return verdict;
}

int ProcessPeerCerts(WOLFSSL *ssl, byte *input, word32 *index, word32 length)
{
    qr_client *client = qr_client_behind(ssl);
    const qr_client_config *config = client->internal.config;

    if (length == 0 || input[*index] != 0) {
        return BUFFER_ERROR;
    }
    qr_der list = qr_der_certificate_list((qr_der){input + *index, length}), after_first = list;
    qr_der first = qr_der_take_certificate(&after_first);

#ifdef QR_WITH_KNOWN
    if (config->known_key != NULL) {
        qr_der known = qr_known_key(config);
        if (after_first.length != 0 || first.length != known.length ||
            memcmp(first.bytes, known.bytes, known.length) != 0) {
            SendAlert(ssl, alert_fatal, bad_certificate);
            return QR_NOT_THE_PIN;
        }
        return ProcessPeerCertsInWolfssl(ssl, input, index, length);
    }
#endif
    note_chain(client, list);
#ifdef QR_TUNED
    /* The key exchange is over, and its share would stay beside the chain. */
    TLSX_Remove(&ssl->extensions, TLSX_KEY_SHARE, ssl->heap);
#endif
    if (config->psk != NULL) {
        SendAlert(ssl, alert_fatal, handshake_failure);
        return ASN_NO_SIGNER_E;
    }
    int verdict = config->pin != NULL && after_first.length != 0
                      ? check_first_alone(ssl, input, index, length,
                                          (word32)(list.length - after_first.length))
                      : ProcessPeerCertsInWolfssl(ssl, input, index, length);
    if (verdict == 0 && config->verify && qr_name_kind_of(config->server_name) == QR_COMMON_NAME &&
        !qr_name_is_common_name(config->server_name, qr_der_certificate(first).subject)) {
        SendAlert(ssl, alert_fatal, bad_certificate);
        return DOMAIN_NAME_MISMATCH;
    }
    return verdict;
}
