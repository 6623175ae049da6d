#include "session.h"

#include <stdio.h>
#include <string.h>
#include <wolfssl/options.h>

#include "commands.h"
#include "wipe.h"

#ifdef QR_WITH_SLH_DSA
/* SLH-DSA-256s has a signature of 29,792 bytes. */
enum { CA_MAX = 31744 };
#else
/* An ML-DSA-87 certificate takes about 7,500 bytes. */
enum { CA_MAX = 8192 };
#endif

/* A product has its known key in flash. The agent gets a new one for each block, so it uses RAM. */
#ifndef QR_WITH_KNOWN
enum { KNOWN_MAX = 0 };
#elif !defined(WOLFSSL_NO_ML_DSA_87)
enum { KNOWN_MAX = 45696 };
#elif !defined(WOLFSSL_NO_ML_DSA_65)
enum { KNOWN_MAX = 25088 };
#elif defined(HAVE_ECC)
enum { KNOWN_MAX = 18532 };
#else
enum { KNOWN_MAX = 13696 };
#endif

qr_client qr_session;
bool qr_session_is_handshake_only;

static bool is_open;
/* Or the known key. */
static _Alignas(4) uint8_t ca[(int)CA_MAX > KNOWN_MAX ? CA_MAX : KNOWN_MAX];
static uint8_t pin[QR_PIN_BYTES];
static qr_ticket ticket;
static qr_next_key next_key;
static char kex[24], sig[24], cipher[24], server_name[254], sni[40], resource[QR_RESOURCE_MAX + 1];
static qr_client_config config = {
    .kex = kex, .sig = sig, .server_name = server_name, .ca = ca, .next_key = &next_key};

qr_status qr_session_prepare(void)
{
    uint8_t fetched[QR_FETCH_MIN];

    if (is_open || config.ticket == NULL || ticket.internal.session != NULL) {
        return QR_OK;
    }
    /* The ticket follows the handshake, so it takes a request to be sure of it. */
    qr_status status = qr_client_connect(&qr_session, &config);
    for (int i = 0; i < 2 && status == QR_OK; i++) {
        status = qr_client_fetch(&qr_session, fetched, sizeof fetched);
    }
    qr_session_drop();
    qr_wipe(fetched, sizeof fetched);
    return status;
}

qr_status qr_session_make_key(void)
{
    return qr_next_key_make(&next_key, kex);
}

qr_status qr_session_open(size_t first_fetch_length)
{
    config.first_fetch_length = (uint16_t)first_fetch_length;
    qr_status status = is_open ? QR_OK : qr_client_connect(&qr_session, &config);

    is_open = status == QR_OK;
    if (is_open && config.ticket != NULL && strcmp(qr_session.session, "resumed") != 0) {
        return QR_NOT_RESUMED;
    }
    return status;
}

void qr_session_drop(void)
{
    qr_client_close(&qr_session);
    qr_next_key_forget(&next_key);
    is_open = false;
}

/* Such as "3d040302:72+65030411:2421". The harness has the algorithms' names. */
static void report_chain(qr_reply *reply)
{
    static char text[QR_MOST_CERTIFICATES * sizeof "+00000000:99999"];
    char *end = text;

    *end = '\0';
    for (unsigned i = 0; i < qr_session.certificates; i++) {
        qr_signature each = qr_session.signatures[i];
        end += snprintf(end, sizeof "+00000000:99999", "%s%x:%u", i == 0 ? "" : "+",
                        (unsigned)each.algorithm, (unsigned)(each.length % 100000));
    }
    qr_reply_text(reply, "chain", text);
}

void qr_session_report(qr_reply *reply)
{
    report_chain(reply);
    qr_reply_text(reply, "client_sig", qr_session.client_sig);
    qr_reply_text(reply, "negotiated_kex", qr_session.kex);
    qr_reply_text(reply, "negotiated_sig", qr_session.sig);
    qr_reply_text(reply, "cipher", qr_session.cipher);
    qr_reply_text(reply, "negotiated_session", qr_session.session);
    if (config.known_key != NULL) {
        qr_reply_number(reply, "stored_bytes", (int64_t)config.known_key_length);
    }
    qr_reply_text(reply, "source", qr_session.source);
    qr_reply_number(reply, "detail", qr_session.detail);
}

bool qr_session_fetch_size(const qr_command *command, size_t *size)
{
    uint64_t value;
    bool valid = qr_command_number(command, "size", QR_FETCH_MAX, &value) && value >= QR_FETCH_MIN;
    *size = (size_t)value;
    return valid;
}

qr_status qr_session_take_piece(const qr_command *command, uint8_t *buffer, size_t capacity,
                                size_t *length)
{
    uint64_t offset;
    size_t added;

    if (!qr_command_number(command, "offset", *length, &offset) ||
        !qr_command_bytes(command, "hex", buffer + offset, capacity - (size_t)offset, &added)) {
        return QR_BAD_ARGUMENT;
    }
    *length = (size_t)offset + added;
    return QR_OK;
}

qr_status qr_session_load_ca(const qr_command *command, qr_reply *reply)
{
    (void)reply;
    return qr_session_take_piece(command, ca, sizeof ca, &config.ca_length);
}

qr_status qr_session_load_pin(const qr_command *command, qr_reply *reply)
{
    size_t length;
    (void)reply;

    return qr_command_bytes(command, "hex", pin, sizeof pin, &length) && length == sizeof pin
               ? QR_OK
               : QR_BAD_ARGUMENT;
}

static bool choose_session(const qr_command *command, bool is_mutual)
{
    const char *kind = qr_command_text(command, "session");

    kind = kind != NULL ? kind : "full";
    bool is_psk = strcmp(kind, "psk") == 0;
    config.pin = strcmp(kind, "pinned") == 0 ? pin : NULL;
    config.known_key = strcmp(kind, "known") == 0 ? ca : NULL;
    config.known_key_length = config.ca_length;
    config.ticket = strcmp(kind, "resumed") == 0 ? &ticket : NULL;
#if defined(QR_WITH_MUTUAL) || defined(QR_WITH_PSK)
    bool has_credentials = qr_credentials_choose(&config, is_mutual, is_psk);
#else
    bool has_credentials = !is_mutual && !is_psk;
#endif
    return has_credentials && (config.pin != NULL || config.known_key != NULL ||
                               config.ticket != NULL || is_psk || strcmp(kind, "full") == 0);
}

/* The field is NULL if it is left out. */
static bool optional_text(const qr_command *command, const char *key, char *buffer, size_t capacity,
                          const char **field)
{
    *field = qr_command_text(command, key) != NULL ? buffer : NULL;
    return *field == NULL || qr_command_copy(command, key, buffer, capacity);
}

/* Zero if it is left out. */
static bool optional_number(const qr_command *command, const char *key, uint64_t most,
                            uint64_t *value)
{
    *value = 0;
    return qr_command_text(command, key) == NULL || qr_command_number(command, key, most, value);
}

qr_status qr_session_configure(const qr_command *command, qr_reply *reply)
{
    uint64_t port, verify, timeout_ms, mtu, mixed, original, least_retry_ms, mutual, handshake_only;
    qr_endpoint *server = &config.server;
    size_t address_length;

    qr_application_close(command, reply);
    /* Until every argument has passed, the client refuses to connect. */
    config.timeout_ms = 0;
    if (!qr_command_bytes(command, "address", server->address6, sizeof server->address6,
                          &address_length) ||
        (address_length != sizeof server->address && address_length != sizeof server->address6) ||
        !qr_command_number(command, "port", UINT16_MAX, &port) ||
        !qr_command_copy(command, "kex", kex, sizeof kex) ||
        !qr_command_copy(command, "sig", sig, sizeof sig) ||
        !qr_command_copy(command, "name", server_name, sizeof server_name) ||
        !qr_command_number(command, "verify", 1, &verify) ||
        !qr_command_number(command, "timeout_ms", INT32_MAX, &timeout_ms) ||
        !optional_number(command, "mtu", UINT16_MAX, &mtu) ||
        !optional_number(command, "mixed", 1, &mixed) ||
        !optional_number(command, "original", 1, &original) ||
        !optional_number(command, "least_retry_ms", UINT16_MAX, &least_retry_ms) ||
        !optional_number(command, "mutual", 1, &mutual) ||
        !optional_number(command, "handshake_only", 1, &handshake_only) ||
        !optional_text(command, "cipher", cipher, sizeof cipher, &config.cipher) ||
        !optional_text(command, "sni", sni, sizeof sni, &config.sni) ||
        !optional_text(command, "resource", resource, sizeof resource, &config.resource) ||
        !choose_session(command, mutual != 0)) {
        return QR_BAD_ARGUMENT;
    }
    server->is_ipv6 = address_length == sizeof server->address6;
    memcpy(server->address, server->address6, sizeof server->address);
    server->port = (uint16_t)port;
    qr_session_is_handshake_only = handshake_only != 0;
    config.verify = verify != 0;
    config.is_mixed_path = mixed != 0;
    config.is_original_server = original != 0;
    config.mtu = (uint16_t)mtu;
    config.least_retry_ms = (uint16_t)least_retry_ms;
    config.timeout_ms = (uint32_t)timeout_ms;
    return QR_OK;
}

qr_status qr_application_close(const qr_command *command, qr_reply *reply)
{
    (void)command;
    (void)reply;
    qr_session_drop();
    qr_ticket_forget(&ticket);
    return QR_OK;
}
