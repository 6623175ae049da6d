/* What the hybrid image can be asked. docs/firmware.md has the arguments. */
#include <stdio.h>
#include <string.h>

#include "agent/application.h"
#include "client.h"
#include "wipe.h"

enum { CA, KME_URL, KME_PEER, KME_CA, KME_CERTIFICATE, KME_KEY, TEXT_COUNT };
enum { TEXT_MAX = 32 * 1024 };

static char texts[TEXT_COUNT][TEXT_MAX + 1];
static qr_hybrid_client client;

static qr_status load(const qr_command *command, qr_reply *reply)
{
    static const char *const names[TEXT_COUNT] = {"ca",     "kme_url",         "kme_peer",
                                                  "kme_ca", "kme_certificate", "kme_key"};
    const char *name = qr_command_text(command, "text");
    uint64_t offset;
    size_t length;
    (void)reply;

    for (size_t i = 0; name != NULL && i < TEXT_COUNT; i++) {
        if (strcmp(name, names[i]) == 0 &&
            qr_command_number(command, "offset", TEXT_MAX, &offset) &&
            qr_command_bytes(command, "hex", (uint8_t *)texts[i] + offset, TEXT_MAX - offset,
                             &length)) {
            texts[i][offset + length] = '\0';
            return QR_OK;
        }
    }
    return QR_BAD_ARGUMENT;
}

static bool flag(const qr_command *command, const char *key, bool *value)
{
    uint64_t number = 0;
    bool is_given = qr_command_number(command, key, 1, &number);

    *value = number != 0;
    return is_given;
}

static qr_status open_kme(const qr_command *command, qr_reply *reply)
{
    qr_kme_settings settings = {.url = texts[KME_URL],
                                .peer = texts[KME_PEER],
                                .ca = texts[KME_CA],
                                .certificate = texts[KME_CERTIFICATE],
                                .key = texts[KME_KEY]};
    uint64_t timeout_ms;
    (void)reply;

    qr_kme_close(client.kme);
    client.kme = NULL;
    if (flag(command, "reconnect", &settings.reconnects) &&
        qr_command_number(command, "timeout_ms", INT32_MAX, &timeout_ms)) {
        settings.timeout_ms = (uint32_t)timeout_ms;
        client.kme = qr_kme_open(&settings);
    }
    qr_wipe(texts[KME_KEY], sizeof texts[KME_KEY]);
    return client.kme == NULL ? QR_BAD_ARGUMENT : QR_OK;
}

static qr_status read_status(const qr_command *command, qr_reply *reply)
{
    qr_kme_state state = {0};
    int detail = 0;
    (void)command;

    qr_status status =
        client.kme == NULL ? QR_BAD_ARGUMENT : qr_kme_status(client.kme, &state, &detail);
    qr_reply_number(reply, "detail", detail);
    qr_reply_number(reply, "stored_keys", state.stored_keys);
    qr_reply_number(reply, "key_bits", state.key_bits);
    qr_reply_number(reply, "is_simulated", state.is_simulated);
    return status;
}

static void forget_contexts(void)
{
    wolfSSL_CTX_free(client.first);
    wolfSSL_CTX_free(client.data);
    client.first = client.data = NULL;
}

static bool read_settings(const qr_command *command)
{
    qr_suite *suite = &client.suite;
    uint64_t port = 0, timeout_ms = 0;
    size_t length;
    bool is_sound =
        qr_command_bytes(command, "address", client.address, sizeof client.address, &length) &&
        qr_command_number(command, "port", UINT16_MAX, &port) &&
        qr_command_number(command, "timeout_ms", INT32_MAX, &timeout_ms) &&
        qr_command_copy(command, "name", client.server_name, sizeof client.server_name) &&
        qr_command_copy(command, "tls", suite->tls, sizeof suite->tls) &&
        qr_command_copy(command, "kex", suite->kex, sizeof suite->kex) &&
        qr_command_copy(command, "sig", suite->sig, sizeof suite->sig) &&
        flag(command, "nodelay", &client.nodelay) &&
        flag(command, "fallback", &client.may_fall_back);

    client.port = (uint16_t)port;
    client.timeout_ms = (uint32_t)timeout_ms;
    client.combiner = qr_combiner_named(qr_command_text(command, "combiner"));
    return is_sound && client.combiner != QR_COMBINER_COUNT;
}

static qr_status configure(const qr_command *command, qr_reply *reply)
{
    qr_status status = QR_BAD_ARGUMENT;

    forget_contexts();
    if (read_settings(command) && wolfSSL_Init() == WOLFSSL_SUCCESS &&
        (client.first = qr_suite_context(&client.suite, false)) != NULL &&
        (client.data = qr_psk_context(false)) != NULL) {
        int result = wolfSSL_CTX_load_verify_buffer(client.first, (const byte *)texts[CA],
                                                    (long)strlen(texts[CA]), WOLFSSL_FILETYPE_PEM);
        qr_reply_number(reply, "detail", result);
        status = result == WOLFSSL_SUCCESS ? QR_OK : QR_BAD_CA;
    }
    if (status != QR_OK) {
        forget_contexts();
    }
    return status;
}

/* As "NANOSECONDS:BYTES" for each step, with commas between. */
static void report_steps(const qr_stream *stream, qr_reply *reply)
{
    char text[QR_STEP_COUNT * 42];
    int length = 0;

    for (qr_step step = 0; step < QR_STEP_COUNT; step++) {
        length +=
            snprintf(text + length, sizeof text - (size_t)length, ",%llu:%llu",
                     (unsigned long long)stream->ns[step], (unsigned long long)stream->bytes[step]);
    }
    qr_reply_text(reply, "steps", text + 1);
}

static qr_status trial(const qr_command *command, qr_reply *reply)
{
    qr_hybrid_outcome outcome;
    (void)command;

    if (client.first == NULL || (client.combiner != QR_NO_COMBINER && client.kme == NULL)) {
        return QR_BAD_ARGUMENT;
    }
    qr_status status = qr_hybrid_run(&client, &outcome);
    report_steps(&outcome.channel.stream, reply);
    qr_reply_number(reply, "tx_bytes", (int64_t)outcome.tx_bytes);
    qr_reply_number(reply, "rx_bytes", (int64_t)outcome.rx_bytes);
    qr_reply_number(reply, "detail", outcome.channel.detail);
    qr_reply_text(reply, "negotiated_tls", outcome.used.tls);
    qr_reply_text(reply, "negotiated_kex", outcome.used.kex);
    qr_reply_text(reply, "negotiated_sig", outcome.used.sig);
    if (status == QR_OK) {
        qr_reply_text(reply, "negotiated_combiner", qr_combiner_name(outcome.combiner));
    }
    if (outcome.lack != QR_OK) {
        qr_reply_text(reply, "lack", qr_status_name(outcome.lack));
    }
    return status;
}

qr_status qr_application_close(const qr_command *command, qr_reply *reply)
{
    (void)command;
    (void)reply;
    forget_contexts();
    qr_kme_close(client.kme);
    client.kme = NULL;
    return QR_OK;
}

const qr_verb qr_application_verbs[] = {
    {"load", load, false},           {"kme", open_kme, false}, {"status", read_status, false},
    {"configure", configure, false}, {"hybrid", trial, true},  {NULL, NULL, false},
};
