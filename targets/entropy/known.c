#include "known.h"

#include <wolfssl/wolfcrypt/asn.h>

#include "prepared.h"

/* "QRK", the format's version, and the tables' length. The tables and the key follow. */
enum { LENGTH_AT = 4, TABLES_AT = 8 };
static const uint8_t start[LENGTH_AT] = {'Q', 'R', 'K', 1};

qr_prepared_key qr_prepared;

static qr_der tables_of(const qr_client_config *config)
{
    const uint8_t *bytes = config->known_key;

    if (config->known_key_length < TABLES_AT || memcmp(bytes, start, sizeof start) != 0) {
        return (qr_der){bytes, 0};
    }
    const uint8_t *field = bytes + LENGTH_AT;
    size_t length = field[0] | field[1] << 8 | (size_t)field[2] << 16 | (size_t)field[3] << 24;
    return length <= config->known_key_length - TABLES_AT ? (qr_der){bytes + TABLES_AT, length}
                                                          : (qr_der){bytes, 0};
}

qr_der qr_known_key(const qr_client_config *config)
{
    qr_der tables = tables_of(config);
    const uint8_t *at = tables.bytes + tables.length;
    qr_der rest = {at, (size_t)(config->known_key + config->known_key_length - at)};
    qr_der key = qr_der_take(&rest, NULL);

    return key.length != 0 && rest.length == 0 && at[0] == (ASN_SEQUENCE | ASN_CONSTRUCTED)
               ? key
               : (qr_der){at, 0};
}

qr_status qr_known_require(const qr_client_config *config, WOLFSSL *ssl)
{
    static const char raw_key = WOLFSSL_CERT_TYPE_RPK;
    qr_der tables = tables_of(config), info = qr_known_key(config), parts, bits;

    qr_der_take(&info, &parts);
    qr_der_take(&parts, NULL);
    qr_der_take(&parts, &bits);
    if (bits.length == 0 || (tables.length != 0 && (uintptr_t)tables.bytes % 4 != 0)) {
        return QR_BAD_CA;
    }
    /* A bit string starts with its number of unused bits. */
    qr_prepared = (qr_prepared_key){bits.bytes + 1, bits.length - 1, (const void *)tables.bytes,
                                    tables.length};
    /* This leaves the handshake's signature checked. wolfSSL would only hash the key as well. */
    wolfSSL_set_verify(ssl, WOLFSSL_VERIFY_NONE, NULL);
    return wolfSSL_set_server_cert_type(ssl, &raw_key, 1) == WOLFSSL_SUCCESS ? QR_OK : QR_TLS_ERROR;
}

void qr_known_end(void)
{
    qr_prepared = (qr_prepared_key){0};
}
