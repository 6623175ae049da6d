#include "messages.h"

#include <string.h>
#include <unistd.h>

static qr_status failure(qr_channel *channel, int result)
{
    return qr_stream_failure(&channel->stream, channel->session, result, &channel->detail);
}

qr_status qr_send(qr_channel *channel, qr_message_kind kind, const void *body, size_t length)
{
    qr_message message = {.kind = (uint8_t)kind, .length = (uint8_t)length};

    if (length > sizeof message.body) {
        return QR_BAD_ARGUMENT;
    }
    if (length > 0) {
        memcpy(message.body, body, length);
    }
    int result =
        wolfSSL_write(channel->session, &message, (int)(offsetof(qr_message, body) + length));
    return result > 0 ? QR_OK : failure(channel, result);
}

static qr_status read_whole(qr_channel *channel, uint8_t *out, int length)
{
    for (int result; length > 0; out += result, length -= result) {
        if ((result = wolfSSL_read(channel->session, out, length)) <= 0) {
            return failure(channel, result);
        }
    }
    return QR_OK;
}

qr_status qr_receive(qr_channel *channel, qr_message *message)
{
    *message = (qr_message){0};
    qr_status status = read_whole(channel, (uint8_t *)message, offsetof(qr_message, body));
    if (status == QR_OK && message->length > sizeof message->body) {
        return QR_MALFORMED_REPLY;
    }
    return status == QR_OK ? read_whole(channel, message->body, message->length) : status;
}

qr_status qr_handshake(qr_channel *channel)
{
    int result = wolfSSL_negotiate(channel->session);

    return result == WOLFSSL_SUCCESS ? QR_OK : failure(channel, result);
}

void qr_channel_close(qr_channel *channel)
{
    if (channel->session != NULL && wolfSSL_is_init_finished(channel->session)) {
        wolfSSL_shutdown(channel->session);
    }
    wolfSSL_free(channel->session);
    channel->session = NULL;
    if (channel->stream.socket >= 0) {
        close(channel->stream.socket);
    }
    channel->stream.socket = -1;
}
