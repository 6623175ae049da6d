#include "qrig/client.h"

#include <string.h>

#include "algorithms.h"
#include "fetch.h"
#include "glue/traffic.h"
#include "heap.h"
#include "qrig/entropy.h"
#include "tls.h"
#include "waiting.h"
#include "wipe.h"

enum { NS_PER_MS = 1000000 };

/* The first cause wins: the events that follow a failure are its echoes. */
static void settle(qr_client *client, qr_status outcome)
{
    if (client->internal.waiting && client->internal.outcome == QR_OK) {
        client->internal.outcome = outcome;
    }
    client->internal.waiting = false;
}

static int on_event(coap_session_t *session, coap_event_t event)
{
    qr_client *client = qr_client_of(session);

    if (event == COAP_EVENT_MSG_RETRANSMITTED) {
        qr_traffic_note_timeout();
    } else if (event == COAP_EVENT_DTLS_CONNECTED) {
        settle(client, QR_OK);
    } else if (event == COAP_EVENT_DTLS_ERROR && client->internal.waiting) {
        settle(client, qr_tls_failure(client, session));
    } else if (event == COAP_EVENT_DTLS_CLOSED) {
        settle(client, QR_REFUSED);
    }
    return 0;
}

static void on_nack(coap_session_t *session, const coap_pdu_t *sent, coap_nack_reason_t reason,
                    coap_mid_t id)
{
    qr_client *client = qr_client_of(session);
    (void)sent;
    (void)id;

    if (!client->internal.waiting) {
        return;
    }
    switch (reason) {
    case COAP_NACK_ICMP_ISSUE:
        settle(client, QR_UNREACHABLE);
        break;
    case COAP_NACK_TOO_MANY_RETRIES:
        settle(client, QR_TIMEOUT);
        break;
    case COAP_NACK_TLS_FAILED:
    case COAP_NACK_TLS_LAYER_FAILED:
        settle(client, qr_tls_failure(client, session));
        break;
    case COAP_NACK_RST:
        settle(client, QR_ERROR_REPLY);
        break;
    default:
        settle(client, QR_NETWORK_ERROR);
    }
}

/* The QEaaS study's server gives 8 bytes at a time. */
static size_t first_piece(const qr_client_config *config, size_t length)
{
    return config->is_original_server ? QR_ORIGINAL_REPLY_BYTES : length;
}

/* This happens only if the acknowledgement that ends the handshake was lost, or is late. */
static void hold_first_reply(qr_client *client, const coap_pdu_t *reply)
{
    const qr_client_config *config = client->internal.config;

    client->internal.reply_length = first_piece(config, config->first_fetch_length);
    if (client->internal.first.held == NULL &&
        (client->internal.first.held = qr_heap_alloc(client->internal.reply_length)) != NULL) {
        client->internal.reply = client->internal.first.held;
        client->internal.first.outcome = qr_fetch_take_reply(client, reply);
        client->internal.reply = NULL;
    }
}

static void drop_first_request(qr_client *client)
{
    if (client->internal.first.held != NULL) {
        qr_heap_wipe_and_free(client->internal.first.held);
    }
    client->internal.first.held = NULL;
    client->internal.first.is_sent = false;
}

static coap_response_t on_response(coap_session_t *session, const coap_pdu_t *sent,
                                   const coap_pdu_t *reply, coap_mid_t id)
{
    qr_client *client = qr_client_of(session);
    coap_bin_const_t token = coap_pdu_get_token(reply);
    (void)sent;
    (void)id;

    /* Anything else is a late answer to an earlier request. */
    if (token.length != sizeof client->internal.token ||
        memcmp(token.s, client->internal.token, token.length) != 0) {
        return COAP_RESPONSE_OK;
    }
    if (client->internal.is_connecting && client->internal.first.is_sent) {
        hold_first_reply(client, reply);
    } else if (client->internal.waiting && client->internal.reply != NULL) {
        settle(client, qr_fetch_take_reply(client, reply));
    }
    return COAP_RESPONSE_OK;
}

/* Returns the deadline. */
static uint64_t begin(qr_client *client)
{
    client->internal.waiting = true;
    client->internal.outcome = QR_OK;
    client->internal.heap_failures = qr_heap.failures;
    return qr_port_now_ns() + (uint64_t)client->internal.config->timeout_ms * NS_PER_MS;
}

static bool allocation_failed(const qr_client *client)
{
    return qr_heap.failures != client->internal.heap_failures;
}

static bool send_request(qr_client *client, size_t length);

/* The session carries data from our Finished on, and is connected once the server confirms it. */
static void send_first_request(qr_client *client)
{
    size_t length = client->internal.config->first_fetch_length;
    unsigned before = qr_traffic.tx_bytes;

    if (length != 0 && !client->internal.first.is_sent && client->internal.waiting &&
        coap_session_get_state(client->internal.session) == COAP_SESSION_STATE_ESTABLISHED) {
        client->internal.first.is_sent = true;
        if (!send_request(client, length)) {
            settle(client, QR_NETWORK_ERROR);
        }
        client->internal.first.datagram_bytes = qr_traffic.tx_bytes - before;
    }
}

static qr_status finish(qr_client *client, uint64_t deadline)
{
    qr_waiting waiting;

    qr_waiting_start(&waiting, client, deadline);
    while (client->internal.waiting && !allocation_failed(client)) {
        qr_status status = qr_waiting_step(&waiting);
        if (status != QR_OK) {
            settle(client, status);
        } else if (client->internal.is_connecting) {
            send_first_request(client);
        }
    }
    client->internal.waiting = false;
    /* The libraries show a failed allocation as a bad certificate, or not at all. */
    return allocation_failed(client) ? QR_OUT_OF_MEMORY : client->internal.outcome;
}

static int random_for_coap(void *out, size_t length)
{
#ifdef QR_PROFILE_FAST
    /* Every request takes one byte for its timer's jitter. That is no secret, and an extraction
     * costs the same for one byte as for all of these. */
    static uint8_t jitter[32];
    static size_t left;

    if (length == 1) {
        if (left == 0) {
            qr_entropy_get_best_effort(jitter, left = sizeof jitter);
        }
        *(uint8_t *)out = jitter[--left];
        return 1;
    }
#endif
    /* Message ids and tokens: plain CoAP must work before the pool is seeded. */
    qr_entropy_get_best_effort(out, length);
    return 1;
}

/* A log line would be console traffic inside a timed span. Failures have a status instead. */
static void discard_log(coap_log_t level, const char *message)
{
    (void)level;
    (void)message;
}

static bool is_plain(const qr_client_config *config)
{
    return strcmp(config->kex, "none") == 0;
}

static bool is_complete(const qr_client_config *config)
{
    bool has_own_resource = config->resource != NULL;
    size_t first = config->first_fetch_length;

    if (config->kex == NULL || config->timeout_ms == 0 || config->timeout_ms > INT32_MAX ||
        (first != 0 && (first < QR_FETCH_MIN || first > QR_FETCH_MAX)) ||
        config->is_original_server + config->is_mixed_path + has_own_resource > 1 ||
        (has_own_resource && strlen(config->resource) > QR_RESOURCE_MAX)) {
        return false;
    }
    bool has_certificate_trust =
        config->pin != NULL || config->ticket != NULL || config->known_key != NULL;
    if (is_plain(config)) {
        return !config->verify && !has_certificate_trust && config->psk == NULL &&
               config->client_key == NULL;
    }
    if (qr_kex_group(config->kex) == 0) {
        return false;
    }
    if (config->psk != NULL) {
        return config->verify && !has_certificate_trust && config->client_key == NULL;
    }
    if (config->known_key != NULL) {
        return config->verify && config->pin == NULL;
    }
    bool can_trust =
        config->verify ? config->ca != NULL || config->pin != NULL : !has_certificate_trust;
    return config->server_name != NULL && config->server_name[0] != '\0' && can_trust;
}

static void start_session(qr_client *client)
{
    const qr_client_config *config = client->internal.config;
    coap_context_t *context = coap_new_context(NULL);
    coap_address_t server;

    if (context == NULL) {
        settle(client, QR_OUT_OF_MEMORY);
        return;
    }
    client->internal.context = context;
    coap_context_set_app_data(context, client);
    coap_register_event_handler(context, on_event);
    coap_register_nack_handler(context, on_nack);
    coap_register_response_handler(context, on_response);

    /* libcoap never learns the address, and so needs no IPv6. The socket glue has the real one. */
    qr_traffic_peer = &config->server;
    coap_address_init(&server);
    server.size = sizeof server.addr.sin;
    server.addr.sin.sin_family = AF_INET;
    server.addr.sin.sin_port = htons(config->server.port);
    server.addr.sin.sin_addr.s_addr = htonl(INADDR_LOOPBACK);

    client->internal.session = is_plain(config)
                                   ? coap_new_client_session(context, NULL, &server, COAP_PROTO_UDP)
                                   : qr_tls_start(client, &server);
    if (client->internal.session == NULL) {
        settle(client, QR_NETWORK_ERROR);
    } else if (is_plain(config)) {
        settle(client, QR_OK);
    }
}

static qr_status connect_once(qr_client *client, const qr_client_config *config)
{
    *client = (qr_client){.internal.config = config};
    if (!is_complete(config)) {
        return QR_BAD_ARGUMENT;
    }
    if (!is_plain(config) && !qr_entropy_is_ready()) {
        return QR_NO_ENTROPY;
    }
    coap_set_log_level(COAP_LOG_EMERG);
    coap_set_log_handler(discard_log);
    coap_set_prng(random_for_coap);
    coap_startup();

    uint64_t deadline = begin(client);
    client->internal.is_connecting = true;
    start_session(client);
    qr_status status = finish(client, deadline);
    client->internal.is_connecting = false;
    if (status == QR_OK && is_plain(config)) {
        client->kex = config->kex;
    } else if (status == QR_OK) {
        status = qr_tls_read_back(client);
    }
    if (status != QR_OK) {
        qr_client_close(client);
    }
    return status;
}

qr_status qr_client_connect(qr_client *client, const qr_client_config *config)
{
    qr_status status = connect_once(client, config);

    /* A server that declines a ticket shows its certificate, and to save memory we had no CA. */
    if (client->internal.offered_ticket && status == QR_UNTRUSTED_CERTIFICATE) {
        qr_ticket_forget(config->ticket);
        return connect_once(client, config);
    }
    /* Whatever else went wrong, this ticket must not keep every later attempt from working. */
    if (client->internal.offered_ticket && status != QR_OK && status != QR_TIMEOUT) {
        qr_ticket_forget(config->ticket);
    }
    return status;
}

static bool send_request(qr_client *client, size_t length)
{
    const qr_client_config *config = client->internal.config;
    coap_session_t *session = client->internal.session;
    uint8_t *token = client->internal.token;
    coap_pdu_t *request = coap_new_pdu(COAP_MESSAGE_CON, COAP_REQUEST_CODE_GET, session);

    if (request == NULL) {
        return false;
    }
    /* Without DTLS, an unguessable token is all that ties a reply to us (RFC 7252, 5.3.1). */
    if (is_plain(config)) {
        random_for_coap(token, sizeof client->internal.token);
    } else {
        client->internal.requests++;
        memcpy(token, &client->internal.requests, sizeof client->internal.token);
    }
    if (!coap_add_token(request, sizeof client->internal.token, token) ||
        !qr_fetch_add_options(request, config, length, is_plain(config))) {
        coap_delete_pdu(request);
        return false;
    }
    qr_waiting_before_request(client);
    return coap_send(session, request) != COAP_INVALID_MID;
}

qr_status qr_client_fetch(qr_client *client, uint8_t *out, size_t length)
{
    if (client->internal.session == NULL || length < QR_FETCH_MIN || length > QR_FETCH_MAX) {
        return QR_BAD_ARGUMENT;
    }
    if (length != client->internal.config->first_fetch_length) {
        drop_first_request(client);
    }
    /* The pieces share one deadline. */
    size_t most = first_piece(client->internal.config, length);
    uint64_t deadline = begin(client);
    qr_status status = QR_OK;
    if (client->internal.first.held == NULL) {
        client->source[0] = '\0';
        client->detail = 0;
    }
    for (size_t done = 0; status == QR_OK && done < length; done += most) {
        client->internal.waiting = true;
        client->internal.reply = out + done;
        client->internal.reply_length = length - done < most ? length - done : most;
        if (client->internal.first.held != NULL) {
            if (client->internal.first.outcome == QR_OK) {
                memcpy(out, client->internal.first.held, most);
            }
            settle(client, client->internal.first.outcome);
        } else if (!client->internal.first.is_sent && !send_request(client, length)) {
            settle(client, QR_NETWORK_ERROR);
        }
        drop_first_request(client);
        status = finish(client, deadline);
    }
    client->internal.reply = NULL;
    return status;
}

qr_status qr_client_refill(qr_client *client, size_t length)
{
    uint8_t fetched[QR_FETCH_MAX];
    qr_status status = qr_client_fetch(client, fetched, length);

    client->credited_bits = status == QR_OK && client->verified ? 8 * (unsigned)length : 0;
    if (status == QR_OK) {
        qr_entropy_add(fetched, length, client->credited_bits);
    }
    qr_wipe(fetched, sizeof fetched);
    return status;
}

void qr_client_close(qr_client *client)
{
    drop_first_request(client);
    qr_tls_end(client);
    coap_session_release(client->internal.session);
    coap_free_context(client->internal.context);
    client->internal.session = NULL;
    client->internal.context = NULL;
    client->verified = false;
}
