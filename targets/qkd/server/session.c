#include "session.h"

#include <netinet/in.h>
#include <string.h>

#include "guard.h"
#include "qrig/port.h"
#include "wipe.h"

static qr_status deny(qr_channel *channel, qr_denial why, qr_status status)
{
    qr_status sent = qr_send(channel, QR_DENY, &(uint8_t){why}, 1);

    return sent == QR_OK ? status : sent;
}

static qr_status retrieve(const qr_hybrid_server *server, qr_channel *channel, qr_qkd_key *key)
{
    if (qr_guard_has_seen(key->id)) {
        return deny(channel, QR_DENIED_REPLAY, QR_KEY_REFUSED);
    }
    uint64_t began = qr_port_now_ns();
    qr_status status = qr_kme_key_by_id(server->kme, key, &channel->detail);
    uint32_t microseconds = htonl((uint32_t)((qr_port_now_ns() - began) / 1000));
    if (status != QR_OK) {
        bool is_unknown = status == QR_KME_REFUSED && channel->detail < 500;
        return deny(channel, is_unknown ? QR_DENIED_UNKNOWN_KEY : QR_DENIED_NO_KME, status);
    }
    qr_guard_note(key->id);
    return qr_send(channel, QR_ACCEPT, &microseconds, sizeof microseconds);
}

static qr_status go_hybrid(const qr_hybrid_server *server, qr_channel *channel,
                           const qr_message *id)
{
    qr_qkd_key key = {0};
    qr_psk psk;

    if (!qr_is_key_id((const char *)id->body, id->length)) {
        return deny(channel, QR_DENIED_UNKNOWN_KEY, QR_MALFORMED_REPLY);
    }
    memcpy(key.id, id->body, id->length);
    qr_status status = retrieve(server, channel, &key);
    if (status == QR_OK && !qr_derive_psk(channel->session, server->combiner, &key, &psk)) {
        status = QR_TLS_ERROR;
    }
    if (status == QR_OK) {
        wolfSSL_free(channel->session);
        channel->session = qr_stream_session(&channel->stream, server->data);
        status = qr_psk_attach(channel->session, &psk) ? qr_handshake(channel) : QR_OUT_OF_MEMORY;
    }
    qr_wipe(&key, sizeof key);
    qr_wipe(&psk, sizeof psk);
    return status;
}

/* The grant comes first, because a key is gone as soon as the client has taken it. */
static qr_status negotiate(const qr_hybrid_server *server, qr_channel *channel, uint32_t address,
                           qr_combiner *combiner)
{
    qr_message message;
    qr_status status = qr_receive(channel, &message);

    if (status != QR_OK) {
        return status;
    }
    if (message.kind != QR_ASK || message.length != 1 || message.body[0] != server->combiner) {
        return deny(channel, QR_DENIED_POLICY, QR_POLICY_REFUSED);
    }
    bool is_granted = qr_guard_grant(address, server->keys_per_minute, qr_port_now_ns());
    status =
        is_granted ? qr_send(channel, QR_GRANT, NULL, 0) : deny(channel, QR_DENIED_LIMIT, QR_OK);
    if (status != QR_OK || (status = qr_receive(channel, &message)) != QR_OK) {
        return is_granted ? status : QR_KEY_LIMIT;
    }
    if (message.kind == QR_KEY_ID && is_granted) {
        return go_hybrid(server, channel, &message);
    }
    if (message.kind != QR_FALL_BACK || !server->may_fall_back) {
        return deny(channel, QR_DENIED_POLICY, QR_POLICY_REFUSED);
    }
    *combiner = QR_NO_COMBINER;
    return qr_send(channel, QR_FALL_BACK, NULL, 0);
}

static qr_status answer_data(qr_channel *channel, qr_combiner combiner)
{
    qr_message message;
    qr_status status = qr_receive(channel, &message);

    if (status != QR_OK) {
        return status;
    }
    if (message.kind != QR_DATA || message.length != QR_PROOF_BYTES) {
        return deny(channel, QR_DENIED_POLICY, QR_POLICY_REFUSED);
    }
    for (size_t i = 0; i < QR_PROOF_BYTES; i++) {
        message.body[i] = (uint8_t)~message.body[i];
    }
    message.body[QR_PROOF_BYTES] = (uint8_t)combiner;
    return qr_send(channel, QR_DATA, message.body, QR_PROOF_BYTES + 1);
}

qr_status qr_hybrid_serve(const qr_hybrid_server *server, int socket, uint32_t client_address,
                          int *detail)
{
    qr_combiner combiner = server->combiner;
    qr_status status = QR_OUT_OF_MEMORY;
    qr_channel channel = {0};

    qr_stream_open(&channel.stream, server->timeout_ms);
    channel.stream.socket = socket;
    channel.session = qr_stream_session(&channel.stream, server->first);
    if (channel.session != NULL && qr_stream_set_nodelay(&channel.stream, server->nodelay)) {
        wolfSSL_KeepArrays(channel.session);
        status = qr_handshake(&channel);
    }
    if (status == QR_OK && combiner != QR_NO_COMBINER) {
        status = negotiate(server, &channel, client_address, &combiner);
    }
    if (status == QR_OK) {
        status = answer_data(&channel, combiner);
    }
    *detail = channel.detail;
    qr_channel_close(&channel);
    return status;
}
