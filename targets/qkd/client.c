#include "client.h"

#include <string.h>

#include "qrig/port.h"
#include "wipe.h"

static qr_status denied(qr_channel *channel, const qr_message *answer)
{
    channel->detail = answer->body[0];
    return channel->detail == QR_DENIED_LIMIT    ? QR_KEY_LIMIT
           : channel->detail == QR_DENIED_POLICY ? QR_POLICY_REFUSED
                                                 : QR_KEY_REFUSED;
}

/* Sends a message, and expects an answer of one kind and length. */
static qr_status converse(qr_channel *channel, qr_message_kind kind, const void *body,
                          size_t length, qr_message *answer)
{
    qr_message expected = *answer;
    qr_status status = qr_send(channel, kind, body, length);

    if (status != QR_OK || (status = qr_receive(channel, answer)) != QR_OK) {
        return status;
    }
    if (answer->kind == QR_DENY) {
        return denied(channel, answer);
    }
    return answer->kind == expected.kind && answer->length == expected.length ? QR_OK
                                                                              : QR_MALFORMED_REPLY;
}

static qr_status authenticate(const qr_hybrid_client *client, qr_channel *channel)
{
    qr_status status = qr_stream_connect(&channel->stream, client->address, client->port);

    if (status != QR_OK || !qr_stream_set_nodelay(&channel->stream, client->nodelay)) {
        return status != QR_OK ? status : QR_NETWORK_ERROR;
    }
    qr_stream_begin(&channel->stream, QR_STEP_CLIENT_HELLO);
    channel->session = qr_stream_session(&channel->stream, client->first);
    if (channel->session == NULL ||
        !qr_suite_prepare_client(&client->suite, channel->session, client->server_name)) {
        return QR_OUT_OF_MEMORY;
    }
    return qr_handshake(channel);
}

static qr_status share_key(const qr_hybrid_client *client, qr_channel *channel, qr_qkd_key *key)
{
    qr_stream *stream = &channel->stream;
    qr_message answer = {.kind = QR_GRANT};

    qr_stream_begin(stream, QR_STEP_GRANT);
    qr_status status = converse(channel, QR_ASK, &(uint8_t){client->combiner}, 1, &answer);
    if (status != QR_OK) {
        return status;
    }
    qr_stream_begin(stream, QR_STEP_KEY_RETRIEVAL);
    if ((status = qr_kme_new_key(client->kme, key, &channel->detail)) != QR_OK) {
        return status;
    }
    qr_stream_begin(stream, QR_STEP_KEY_ID);
    answer = (qr_message){.kind = QR_ACCEPT, .length = sizeof(uint32_t)};
    if ((status = converse(channel, QR_KEY_ID, key->id, strlen(key->id), &answer)) != QR_OK) {
        return status;
    }
    qr_stream_begin(stream, QR_STEP_PSK_HANDSHAKE);

    /* The server's retrieval lies within our wait, and is a step of its own. */
    uint64_t peer_ns = 0, *waited_ns = &stream->ns[QR_STEP_KEY_ID];
    for (size_t i = 0; i < answer.length; i++) {
        peer_ns = (peer_ns << 8) + answer.body[i] * UINT64_C(1000);
    }
    stream->ns[QR_STEP_PEER_KEY_RETRIEVAL] = peer_ns < *waited_ns ? peer_ns : *waited_ns;
    *waited_ns -= stream->ns[QR_STEP_PEER_KEY_RETRIEVAL];
    return QR_OK;
}

/* The first session is left in `first`, for reading back outside the span. */
static qr_status go_hybrid(const qr_hybrid_client *client, qr_channel *channel, WOLFSSL **first)
{
    qr_qkd_key key = {0};
    qr_psk psk;
    qr_status status = share_key(client, channel, &key);

    if (status == QR_OK && !qr_derive_psk(channel->session, client->combiner, &key, &psk)) {
        status = QR_TLS_ERROR;
    }
    if (status == QR_OK) {
        *first = channel->session;
        channel->session = qr_stream_session(&channel->stream, client->data);
        status = qr_psk_attach(channel->session, &psk) ? qr_handshake(channel) : QR_OUT_OF_MEMORY;
        /* A binder that does not check is all that the server can see of a different key. */
        status = status == QR_REFUSED ? QR_KEYS_DIFFER : status;
    }
    qr_wipe(&key, sizeof key);
    qr_wipe(&psk, sizeof psk);
    return status;
}

static qr_status prove(qr_channel *channel, qr_combiner combiner)
{
    uint8_t data[QR_PROOF_BYTES], difference = 0;
    qr_message answer = {.kind = QR_DATA, .length = sizeof data + 1};

    if (qr_port_random(data, sizeof data) < 0) {
        return QR_NO_ENTROPY;
    }
    qr_status status = converse(channel, QR_DATA, data, sizeof data, &answer);
    for (size_t i = 0; i < sizeof data; i++) {
        difference |= (uint8_t)~data[i] ^ answer.body[i];
    }
    bool agrees = difference == 0 && answer.body[sizeof data] == combiner;
    return status == QR_OK && !agrees ? QR_WRONG_RESULT : status;
}

qr_status qr_hybrid_run(const qr_hybrid_client *client, qr_hybrid_outcome *outcome)
{
    qr_channel *channel = &outcome->channel;
    qr_combiner combiner = client->combiner;
    WOLFSSL *first = NULL;

    *outcome = (qr_hybrid_outcome){0};
    qr_stream_open(&channel->stream, client->timeout_ms);
    qr_status status = authenticate(client, channel);
    bool is_authenticated = status == QR_OK;
    if (is_authenticated && combiner != QR_NO_COMBINER) {
        status = go_hybrid(client, channel, &first);
    }
    if ((status == QR_NO_QKD_KEY || status == QR_KEY_LIMIT) && client->may_fall_back) {
        outcome->lack = status;
        combiner = QR_NO_COMBINER;
        qr_stream_begin(&channel->stream, QR_STEP_GRANT);
        status = converse(channel, QR_FALL_BACK, NULL, 0, &(qr_message){.kind = QR_FALL_BACK});
    }
    qr_stream_begin(&channel->stream, QR_STEP_DATA);
    outcome->tx_bytes = channel->stream.tx_bytes;
    outcome->rx_bytes = channel->stream.rx_bytes;
    if (status == QR_OK && (status = prove(channel, combiner)) == QR_OK) {
        outcome->combiner = combiner;
    }
    /* The closing alert belongs to no step. */
    qr_stream_begin(&channel->stream, QR_STEP_DATA);
    qr_stream counted = channel->stream;

    if (is_authenticated) {
        qr_suite_read_back(first != NULL ? first : channel->session, &outcome->used);
    }
    wolfSSL_free(first);
    qr_channel_close(channel);
    channel->stream = counted;
    return status;
}
