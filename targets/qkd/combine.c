#include "combine.h"

#include <stdio.h>
#include <string.h>
#include <wolfssl/wolfcrypt/hmac.h>

#include "wipe.h"

/* RFC 5705 leaves labels that start like this unregistered. */
#define EXPORTER_LABEL "EXPERIMENTAL qrig hybrid 1"
enum { CONTEXT_MAX = 40 + QR_KEY_ID_MAX };

static const char *const names[] = {"none", "concatenate", "xor"};

const char *qr_combiner_name(qr_combiner combiner)
{
    return names[combiner];
}

qr_combiner qr_combiner_named(const char *name)
{
    qr_combiner found = 0;

    while (found < QR_COMBINER_COUNT && (name == NULL || strcmp(name, names[found]) != 0)) {
        found++;
    }
    return found;
}

static word32 write_context(char *out, qr_combiner combiner, const qr_qkd_key *qkd)
{
    return (word32)snprintf(out, CONTEXT_MAX, "qrig hybrid 1 %s %s", names[combiner], qkd->id);
}

bool qr_combine(qr_combiner combiner, const uint8_t exported[QR_QKD_KEY_BYTES],
                const qr_qkd_key *qkd, uint8_t out[QR_QKD_KEY_BYTES])
{
    uint8_t secrets[2][QR_QKD_KEY_BYTES];
    char context[CONTEXT_MAX];

    if (combiner != QR_CONCATENATE && combiner != QR_XOR) {
        return false;
    }
    memcpy(secrets[0], exported, QR_QKD_KEY_BYTES);
    memcpy(secrets[1], qkd->bytes, QR_QKD_KEY_BYTES);
    word32 used = combiner == QR_CONCATENATE ? sizeof secrets : sizeof *secrets;
    word32 context_length = write_context(context, combiner, qkd);
    bool done = wc_HKDF(WC_SHA384, (const byte *)secrets, used, NULL, 0, (const byte *)context,
                        context_length, out, QR_QKD_KEY_BYTES) == 0;
    for (size_t i = 0; combiner == QR_XOR && i < QR_QKD_KEY_BYTES; i++) {
        out[i] ^= qkd->bytes[i];
    }
    qr_wipe(secrets, sizeof secrets);
    return done;
}

bool qr_derive_psk(WOLFSSL *session, qr_combiner combiner, const qr_qkd_key *qkd, qr_psk *psk)
{
    uint8_t exported[QR_QKD_KEY_BYTES];
    char context[CONTEXT_MAX];
    word32 context_length = write_context(context, combiner, qkd);
    bool done = wolfSSL_export_keying_material(session, exported, sizeof exported, EXPORTER_LABEL,
                                               strlen(EXPORTER_LABEL), (const byte *)context,
                                               context_length, 1) == 1 &&
                qr_combine(combiner, exported, qkd, psk->key);

    memcpy(psk->identity, qkd->id, sizeof psk->identity);
    qr_wipe(exported, sizeof exported);
    return done;
}
