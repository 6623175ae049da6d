#include "owner.h"

#include <string.h>

#include "psk.h"

enum { LEAST_BYTES = 16, MOST_BYTES = 64, LONGEST_IDENTITY = 128 };

static unsigned give_key(WOLFSSL *ssl, const char *hint, char *identity, unsigned identity_room,
                         unsigned char *key, unsigned key_room, const char *cipher)
{
    const qr_client_config *config = qr_client_behind(ssl)->internal.config;
    (void)hint;
    (void)cipher;

    if (strlen(config->psk_identity) >= identity_room || config->psk_length > key_room) {
        return 0;
    }
    strcpy(identity, config->psk_identity);
    memcpy(key, config->psk, config->psk_length);
    return (unsigned)config->psk_length;
}

qr_status qr_psk_offer(const qr_client_config *config, WOLFSSL *ssl)
{
    if (config->psk_identity == NULL || config->psk_identity[0] == '\0' ||
        strlen(config->psk_identity) > LONGEST_IDENTITY || config->psk_length < LEAST_BYTES ||
        config->psk_length > MOST_BYTES) {
        return QR_BAD_ARGUMENT;
    }
    wolfSSL_set_psk_client_cs_callback(ssl, give_key);
    wolfSSL_only_dhe_psk(ssl);
    return QR_OK;
}
