#include "pin.h"

#include <string.h>
#include <wolfssl/internal.h>

#include "owner.h"

static int check_date(const byte *encoded, int length, int which, int failure)
{
    const byte *date;
    byte format;

    if (wc_GetDateInfo(encoded, length, &date, &format, &length) != 0) {
        return ASN_DATE_SZ_E;
    }
    return wc_ValidateDate(date, format, which, length) ? 0 : failure;
}

/* Takes the place of wolfSSL's verdict on each certificate, which is that it has no signer. wolfSSL
 * goes on to check the name, the key's usage and the handshake's signature. */
static int on_certificate(WOLFSSL *ssl, DecodedCert *certificate)
{
    byte digest[WC_SHA256_DIGEST_SIZE];

    /* This also shows that the parser got to the end. */
    if (certificate->signature == NULL ||
        wc_Sha256Hash(certificate->source, certificate->maxIdx, digest) != 0 ||
        memcmp(digest, qr_client_behind(ssl)->internal.config->pin, sizeof digest) != 0) {
        return QR_NOT_THE_PIN;
    }
    if (certificate->criticalExt) {
        return ASN_CRIT_EXT_E;
    }
    int early = check_date(certificate->beforeDate, certificate->beforeDateLen, ASN_BEFORE,
                           ASN_BEFORE_DATE_E);
    return early != 0 ? early
                      : check_date(certificate->afterDate, certificate->afterDateLen, ASN_AFTER,
                                   ASN_AFTER_DATE_E);
}

void qr_pin_require(WOLFSSL *ssl)
{
    /* Not public. If a later wolfSSL stops calling it, every certificate fails for lack of a
     * signer. */
    ssl->ctx->ProcessPeerCertCb = on_certificate;
}
