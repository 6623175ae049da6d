#include "coap_config.h"

#include <coap3/coap_internal.h>

#include "log.h"
#include "revocations.h"
#include "sessions.h"
#include "wire.h"

/* When places are short, a session is idle after this part of the idle timeout. */
enum { SHORT_PATIENCE_DIVISOR = 30 };

/* A session's app data, from its admission until it closes. */
typedef struct {
    qr_place place;
    qr_worker *worker;
    _Atomic bool is_displaced;
    uint8_t random[QR_HELLO_RANDOM_BYTES];
    qr_marks *marks; /* of each of its certificates */
    size_t certificates;
    bool is_in_doubt; /* it came with no cookie, so it is sent only its allowance */
    size_t allowance;
} tenant;

void qr_sessions_review(qr_worker *worker)
{
    worker->has_unwanted = true;
    qr_worker_wake(worker);
}

static void displace(qr_place *place)
{
    tenant *leaving = (tenant *)place;

    leaving->is_displaced = true;
    qr_sessions_review(leaving->worker);
}

void qr_sessions_init(qr_service *service)
{
    const qr_options *options = service->options;

    qr_places_init(&service->sessions, options->most_sessions,
                   options->idle_seconds * 1000 / SHORT_PATIENCE_DIVISOR, displace);
}

static bool refuse(qr_service *service, const coap_session_t *session, const char *reason)
{
    unsigned char client[INET6_ADDRSTRLEN + sizeof "[]:65535"] = "";
    char line[256];

    service->refused_handshakes++;
    coap_print_addr(coap_session_get_addr_remote(session), client, sizeof client);
    snprintf(line, sizeof line, "refused a handshake from %s: %s\n", client, reason);
    qr_log(line);
    return false;
}

bool qr_session_admit(coap_session_t *session, const uint8_t *random)
{
    qr_worker *worker = qr_worker_of(session);
    qr_service *service = worker->service;
    const struct sockaddr *client = &coap_session_get_addr_remote(session)->addr.sa;

    if (qr_limiter_charge(service->limiter, client, false, 1, 0) != 0) {
        return refuse(service, session, "it is over --rate-limit");
    }
    tenant *added = malloc(sizeof *added);
    if (added == NULL) {
        return refuse(service, session, "no memory is left");
    }
    *added = (tenant){.worker = worker};
    memcpy(added->random, random, sizeof added->random);
    if (!qr_places_take(&service->sessions, &added->place, client)) {
        free(added);
        return refuse(service, session, "all of --max-sessions are in use");
    }
    coap_session_set_app_data(session, added);
    return true;
}

bool qr_session_is_admitted(const coap_session_t *session)
{
    return coap_session_get_app_data(session) != NULL;
}

void qr_session_doubt_address(const coap_session_t *session)
{
    ((tenant *)coap_session_get_app_data(session))->is_in_doubt = true;
}

void qr_session_heard(const coap_session_t *session, size_t length)
{
    tenant *own = coap_session_get_app_data(session);

    if (own != NULL) {
        own->allowance += QR_AMPLIFICATION * length;
    }
}

bool qr_session_may_send(const coap_session_t *session, size_t length)
{
    tenant *own = coap_session_get_app_data(session);

    if (own == NULL || !own->is_in_doubt) {
        return true;
    }
    bool fits = length <= own->allowance;
    own->allowance -= fits ? length : 0;
    return fits;
}

bool qr_session_began_with(const coap_session_t *session, const uint8_t *random)
{
    const tenant *own = coap_session_get_app_data(session);

    return own != NULL && memcmp(own->random, random, sizeof own->random) == 0;
}

static bool is_revoked(const tenant *own)
{
    bool found = false;

    for (size_t i = 0; i < own->certificates; i++) {
        found |= qr_is_revoked(&own->marks[i]);
    }
    return found;
}

bool qr_session_accept_chain(const coap_session_t *session, qr_der list)
{
    tenant *own = coap_session_get_app_data(session);

    while (own != NULL && list.length != 0) {
        qr_marks *marks = reallocarray(own->marks, own->certificates + 1, sizeof *marks);
        if (marks == NULL) {
            return false;
        }
        own->marks = marks;
        marks[own->certificates++] = qr_marks_of(qr_der_take_certificate(&list));
    }
    return own != NULL && (!is_revoked(own) ||
                           refuse(own->worker->service, session, "its certificate is revoked"));
}

void qr_session_renew(const coap_session_t *session)
{
    tenant *own = coap_session_get_app_data(session);

    if (own != NULL) {
        qr_place_renew(&own->place);
    }
}

int qr_session_on_event(coap_session_t *session, coap_event_t event)
{
    tenant *own = coap_session_get_app_data(session);

    if (own != NULL && event == COAP_EVENT_DTLS_CONNECTED) {
        own->worker->service->handshakes++;
        qr_place_renew(&own->place);
    } else if (own != NULL && (event == COAP_EVENT_DTLS_CLOSED || event == COAP_EVENT_DTLS_ERROR ||
                               event == COAP_EVENT_SERVER_SESSION_DEL)) {
        qr_places_leave(&own->worker->service->sessions, &own->place);
        free(own->marks);
        free(own);
        coap_session_set_app_data(session, NULL);
    }
    return 0;
}

void qr_sessions_close_unwanted(qr_worker *worker)
{
    if (!atomic_exchange(&worker->has_unwanted, false)) {
        return;
    }
    coap_session_t *first = worker->contexts[QR_SECURE]->endpoint->sessions;
    for (coap_session_t *each = first; each != NULL; each = each->hh.next) {
        const tenant *own = coap_session_get_app_data(each);
        if (own != NULL && (own->is_displaced || is_revoked(own))) {
            coap_session_disconnected(each, COAP_NACK_NOT_DELIVERABLE);
        }
    }
}
