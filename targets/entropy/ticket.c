#include "ticket.h"

#include <string.h>
#include <wolfssl/internal.h>

#include "hash.h"
#include "qrig/calendar.h"

/* Each resumption earns a new ticket. Without this, no certificate would ever be seen again. */
enum { MOST_SECONDS_SINCE_CERTIFICATE = 6 * 60 * 60 };

void qr_ticket_forget(qr_ticket *ticket)
{
    wolfSSL_SESSION_free(ticket->internal.session);
    *ticket = (qr_ticket){0};
}

_Static_assert(sizeof((qr_ticket *)0)->internal.trust == QR_HASH_BYTES, "A digest");

/* Of everything that decides whether a certificate is accepted. A pin takes the CA's place. */
static void digest_trust(const qr_client_config *config, uint8_t out[QR_HASH_BYTES])
{
    bool is_pinned = config->pin != NULL;

    qr_hash(NULL, is_pinned, is_pinned ? config->pin : config->ca,
            is_pinned ? QR_PIN_BYTES : config->ca_length, out);
    qr_hash(out, 0, (const uint8_t *)config->server_name, strlen(config->server_name), out);
    if (config->sig != NULL) {
        qr_hash(out, 0, (const uint8_t *)config->sig, strlen(config->sig), out);
    }
}

static bool is_good(const qr_ticket *ticket, const uint8_t trust[QR_HASH_BYTES])
{
    int64_t age = qr_calendar_now() - ticket->internal.certified_at;

    return ticket->internal.session != NULL && age >= 0 && age < MOST_SECONDS_SINCE_CERTIFICATE &&
           memcmp(ticket->internal.trust, trust, QR_HASH_BYTES) == 0;
}

bool qr_ticket_offer(const qr_client_config *config, WOLFSSL *ssl)
{
    qr_ticket *ticket = config->ticket;
    uint8_t trust[QR_HASH_BYTES];

    digest_trust(config, trust);
    /* Our server gives tickets only to clients that rule out resuming without a key exchange. */
    wolfSSL_only_dhe_psk(ssl);
    if (is_good(ticket, trust) &&
        wolfSSL_set_session(ssl, ticket->internal.session) == WOLFSSL_SUCCESS) {
        return true;
    }
    /* These are noted now, since the CA may be replaced before the session closes. */
    qr_ticket_forget(ticket);
    ticket->internal.certified_at = qr_calendar_now();
    memcpy(ticket->internal.trust, trust, sizeof trust);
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
