#include "ticket.h"

#include <string.h>
#include <wolfssl/internal.h>

#include "qrig/calendar.h"

/* Each resumption earns a new ticket. Without this, no certificate would ever be seen again. */
enum { MOST_SECONDS_SINCE_CERTIFICATE = 6 * 60 * 60 };

void qr_ticket_forget(qr_ticket *ticket)
{
    wolfSSL_SESSION_free(ticket->internal.session);
    *ticket = (qr_ticket){0};
}

static bool is_good(const qr_ticket *ticket, const qr_client_config *config)
{
    int64_t age = qr_calendar_now() - ticket->internal.certified_at;

    return ticket->internal.session != NULL && age >= 0 && age < MOST_SECONDS_SINCE_CERTIFICATE &&
           strcmp(ticket->internal.server_name, config->server_name) == 0;
}

bool qr_ticket_offer(const qr_client_config *config, WOLFSSL *ssl)
{
    qr_ticket *ticket = config->ticket;

    /* Our server gives tickets only to clients that rule out resuming without a key exchange. */
    wolfSSL_only_dhe_psk(ssl);
    if (is_good(ticket, config) &&
        wolfSSL_set_session(ssl, ticket->internal.session) == WOLFSSL_SUCCESS) {
        return true;
    }
    qr_ticket_forget(ticket);
    ticket->internal.certified_at = qr_calendar_now();
    return false;
}

bool qr_ticket_had_fresh_exchange(const WOLFSSL *ssl)
{
    return !ssl->options.noPskDheKe;
}

void qr_ticket_keep(const qr_client_config *config, WOLFSSL *ssl)
{
    qr_ticket *ticket = config->ticket;
    int64_t certified_at = ticket->internal.certified_at;

    if (!ssl->msgsReceived.got_session_ticket ||
        strlen(config->server_name) >= sizeof ticket->internal.server_name) {
        return;
    }
    WOLFSSL_SESSION *session = wolfSSL_get1_session(ssl);
    qr_ticket_forget(ticket);
    ticket->internal.session = session;
    ticket->internal.certified_at = certified_at;
    strcpy(ticket->internal.server_name, config->server_name);
}
