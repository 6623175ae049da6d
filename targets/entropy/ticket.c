#include "ticket.h"

#include <string.h>
#include <wolfssl/internal.h>

#include "known.h"
#include "qrig/calendar.h"
#include "qrig/entropy.h"

/* Each resumption earns a new ticket. Without this, no certificate would ever be seen again. */
enum { MOST_SECONDS_SINCE_CERTIFICATE = 6 * 60 * 60 };
enum { POLY1305_KEY_BYTES = sizeof((qr_ticket *)0)->internal.trust_key };

void qr_ticket_forget(qr_ticket *ticket)
{
    wolfSSL_SESSION_free(ticket->internal.session);
    *ticket = (qr_ticket){0};
}

static void add_part(Poly1305 *digest, const void *bytes, size_t length)
{
    wc_Poly1305Update(digest, (const byte *)&length, sizeof length);
    if (length != 0) {
        wc_Poly1305Update(digest, bytes, (word32)length);
    }
}

/* Of everything that decides whether a server is accepted. Under a key that never leaves the device
 * Poly1305 is as good as a hash for this, and costs a quarter as much. */
static void digest_trust(const qr_client_config *config, uint8_t out[POLY1305_DIGEST_SIZE])
{
    qr_der known = {0};
    Poly1305 digest;

#ifdef QR_WITH_KNOWN
    known = config->known_key == NULL ? known : qr_known_key(config);
#endif
    wc_Poly1305SetKey(&digest, config->ticket->internal.trust_key, POLY1305_KEY_BYTES);
    add_part(&digest, known.bytes, known.length);
    add_part(&digest, config->pin, config->pin != NULL ? QR_PIN_BYTES : 0);
    add_part(&digest, config->ca, config->pin != NULL || known.length != 0 ? 0 : config->ca_length);
    add_part(&digest, config->server_name, config->server_name ? strlen(config->server_name) : 0);
    add_part(&digest, config->sig, config->sig != NULL ? strlen(config->sig) : 0);
    wc_Poly1305Final(&digest, out);
}

static bool is_good(const qr_client_config *config)
{
    const qr_ticket *ticket = config->ticket;
    uint8_t trust[POLY1305_DIGEST_SIZE];
    int64_t age = qr_calendar_now() - ticket->internal.certified_at;

    if (ticket->internal.session == NULL || age < 0 || age >= MOST_SECONDS_SINCE_CERTIFICATE) {
        return false;
    }
    digest_trust(config, trust);
    return memcmp(ticket->internal.trust, trust, sizeof trust) == 0;
}

bool qr_ticket_offer(const qr_client_config *config, WOLFSSL *ssl)
{
    qr_ticket *ticket = config->ticket;

    /* Our server gives tickets only to clients that rule out resuming without a key exchange. */
    wolfSSL_only_dhe_psk(ssl);
    if (is_good(config) && wolfSSL_set_session(ssl, ticket->internal.session) == WOLFSSL_SUCCESS) {
        return true;
    }
    /* These are noted now, since the CA may be replaced before the session closes. */
    qr_ticket_forget(ticket);
    ticket->internal.certified_at = qr_calendar_now();
    qr_entropy_get_best_effort(ticket->internal.trust_key, POLY1305_KEY_BYTES);
    digest_trust(config, ticket->internal.trust);
    return false;
}

void qr_ticket_keep(const qr_client_config *config, WOLFSSL *ssl)
{
    qr_ticket *ticket = config->ticket;

    if (ssl->msgsReceived.got_session_ticket) {
        WOLFSSL_SESSION *session = wolfSSL_get1_session(ssl);

        wolfSSL_SESSION_free(ticket->internal.session);
        ticket->internal.session = session;
    }
}
