/* The token behind the agent's console, whose numbered lines keep a command from running twice. */
#include <string.h>

#include "agent/application.h"
#include "agent/seal.h"
#include "agent/stack.h"
#include "heap.h"
#include "qrig/port.h"
#include "transport.h"
#include "vault.h"
#include "wipe.h"

enum {
    QR_BAD_STORAGE = QR_FIRST_OWN_ERROR,
    QR_NEWER_STORAGE,
};

const qr_error_name qr_application_errors[] = {
    {QR_BAD_STORAGE, "bad-storage"},
    {QR_NEWER_STORAGE, "newer-storage"},
    {0, NULL},
};

qr_status qr_application_close(const qr_command *command, qr_reply *reply)
{
    (void)command;
    (void)reply;
    qr_vault_lock();
    qr_transport_reset();
    return QR_OK;
}

static qr_status open_storage(const qr_command *command, qr_reply *reply)
{
    static char name[QR_LINE_MAX / 2];
    size_t length;

    qr_application_close(command, reply);
    if (!qr_command_bytes(command, "name", (uint8_t *)name, sizeof name - 1, &length)) {
        return QR_BAD_ARGUMENT;
    }
    name[length] = '\0';
    int result = qr_port_storage_open(name);
    if (result == QR_PORT_TOO_NEW || (result == 0 && qr_store_is_newer())) {
        return QR_NEWER_STORAGE;
    }
    return result == 0 ? QR_OK : QR_BAD_STORAGE;
}

static void report(qr_reply *reply, const char *key, uint64_t value)
{
    if (value != 0) {
        qr_reply_number(reply, key, (int64_t)value);
    }
}

static bool take_apdu(const qr_command *command, uint8_t apdu[QR_COMMAND_MAX], size_t *length)
{
#ifdef QR_SEALS
    /* A sealed one follows its length, and is padded to hide how long its codes are. */
    if (qr_command_text(command, "sealed") != NULL) {
        if (!qr_command_bytes(command, "sealed", apdu, QR_COMMAND_MAX, length) ||
            !qr_seal_open(QR_SEAL_TOKEN_COMMAND, apdu, length) || apdu[0] >= *length) {
            return false;
        }
        *length = apdu[0];
        memmove(apdu, apdu + 1, *length);
        return true;
    }
#endif
    return qr_command_bytes(command, "hex", apdu, QR_COMMAND_MAX, length);
}

static qr_status exchange(const qr_command *command, qr_reply *reply)
{
    static uint8_t apdu[QR_COMMAND_MAX], response[QR_RESPONSE_MAX];
    uintptr_t low, high;
    size_t length;

    if (!take_apdu(command, apdu, &length)) {
        qr_wipe(apdu, sizeof apdu);
        return QR_BAD_ARGUMENT;
    }
    qr_port_stack_bounds(&low, &high);
    qr_heap.peak = qr_heap.live;
    qr_port_take_heap_needed();
    qr_stack_paint(low);
    uint64_t ns = qr_port_now_ns(), instructions = qr_port_instructions();
    length = qr_transport_exchange(apdu, length, response);
    instructions = qr_port_instructions() - instructions;
    ns = qr_port_now_ns() - ns;
    uintptr_t deepest = qr_stack_deepest(low);
    /* Painting again covers the secrets that signing left on the stack. */
    qr_stack_paint(low);
    qr_wipe(apdu, sizeof apdu);

    qr_reply_bytes(reply, "hex", response, length);
    qr_reply_number(reply, "time_ns", (int64_t)ns);
    qr_reply_number(reply, "heap_peak", (int64_t)qr_heap.peak);
    report(reply, "instructions", instructions);
    report(reply, "heap_needed", qr_port_take_heap_needed());
    report(reply, "stack_peak", deepest == 0 ? 0 : high - deepest);
    return QR_OK;
}

const qr_verb qr_application_verbs[] = {
    {"storage", open_storage, false},
    {"apdu", exchange, true},
    {NULL, NULL, false},
};
