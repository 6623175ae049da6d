/* The client's certificate and key, or its pre-shared key. Secrets arrive sealed, in pieces. */
#include <string.h>

#include "agent/seal.h"
#include "commands.h"
#include "session.h"
#include "wipe.h"

#ifdef QR_WITH_MUTUAL
/* ML-DSA-87 has the largest key. The chain can be its certificate, or two smaller ones. */
enum { CHAIN_MAX = 12288, SECRET_MAX = 4960 };
#else
enum { CHAIN_MAX = 1, SECRET_MAX = 64 };
#endif

static uint8_t chain[CHAIN_MAX], secret[SECRET_MAX + QR_SEAL_OVERHEAD];
static size_t chain_length, secret_length;
static char identity[65];
static qr_seal_purpose held; /* zero while the secret is sealed */

qr_status qr_credentials_load_chain(const qr_command *command, qr_reply *reply)
{
    (void)reply;
    return qr_session_take_piece(command, chain, sizeof chain, &chain_length);
}

qr_status qr_credentials_load_secret(const qr_command *command, qr_reply *reply)
{
    (void)reply;
    if (held != 0) {
        qr_wipe(secret, sizeof secret);
        held = 0;
    }
    return qr_session_take_piece(command, secret, sizeof secret, &secret_length);
}

/* With an identity it is a pre-shared key, and otherwise the certificate's. */
qr_status qr_credentials_unseal(const qr_command *command, qr_reply *reply)
{
    bool is_psk = qr_command_text(command, "identity") != NULL;
    qr_seal_purpose purpose = is_psk ? QR_SEAL_PSK : QR_SEAL_CLIENT_KEY;
    (void)reply;

    if ((is_psk && !qr_command_copy(command, "identity", identity, sizeof identity)) ||
        !qr_seal_open(purpose, secret, &secret_length)) {
        return QR_BAD_ARGUMENT;
    }
    held = purpose;
    return QR_OK;
}

bool qr_credentials_choose(qr_client_config *config, bool is_mutual, bool is_psk)
{
    config->client_chain = is_mutual ? chain : NULL;
    config->client_chain_length = chain_length;
    config->client_key = is_mutual ? secret : NULL;
    config->psk = is_psk ? secret : NULL;
    config->psk_identity = identity;
    config->client_key_length = config->psk_length = secret_length;
    return (!is_mutual || held == QR_SEAL_CLIENT_KEY) && (!is_psk || held == QR_SEAL_PSK);
}
