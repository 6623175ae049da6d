#include "card.h"

#include <string.h>

#include "keys.h"
#include "vault.h"

enum { PIN_REFERENCE = 0x81, ADMIN_REFERENCE = 0x83, LOG_OUT = 0xff, ALGORITHM_TAG = 0x80 };
enum { STATE_TAG = 0x0100, PUBLIC_KEY_TAG = 0x7f49, CERTIFICATE_TAG = 0x7f21 };
enum { BY_NAME = 0x0400, BY_NAME_QUIETLY = 0x040c, UNTRIED = 0x0001 };

/* A leading F marks an identifier that is not registered. */
static const uint8_t application_id[] = {0xf0, 'q', 'r', 'i', 'g', 0x01};

static qr_status_word select_application(qr_request *request)
{
    if (request->parameters != BY_NAME && request->parameters != BY_NAME_QUIETLY) {
        return QR_SW_WRONG_PARAMETERS;
    }
    qr_vault_lock();
    return request->length == sizeof application_id &&
                   memcmp(request->data, application_id, sizeof application_id) == 0
               ? QR_SW_OK
               : QR_SW_NO_SUCH_APPLICATION;
}

static bool read_role(unsigned reference, qr_role *role)
{
    *role = reference == ADMIN_REFERENCE ? QR_ADMIN : QR_OWNER;
    return reference == PIN_REFERENCE || reference == ADMIN_REFERENCE;
}

/* The first code's length, the first code, and then the second. */
static bool read_two_codes(const qr_request *request, qr_code *first, qr_code *second)
{
    if (request->length == 0 || request->data[0] >= request->length) {
        return false;
    }
    *first = (qr_code){request->data + 1, request->data[0]};
    *second = (qr_code){first->bytes + first->length, request->length - 1 - first->length};
    return true;
}

static qr_status_word initialise(qr_request *request)
{
    qr_code admin, pin;

    return read_two_codes(request, &admin, &pin) ? qr_vault_initialise(admin, pin)
                                                 : QR_SW_WRONG_DATA;
}

static qr_status_word erase(qr_request *request)
{
    return request->length != 0 ? QR_SW_WRONG_LENGTH : qr_vault_erase();
}

static qr_status_word verify(qr_request *request)
{
    unsigned action = request->parameters >> 8;
    qr_role role;

    if (!read_role(request->parameters & 0xff, &role) || (action != 0 && action != LOG_OUT)) {
        return QR_SW_WRONG_PARAMETERS;
    }
    if (action == LOG_OUT) {
        qr_vault_lock();
        return QR_SW_OK;
    }
    return request->length == 0 ? qr_vault_verification_status(role)
                                : qr_vault_unlock(role, (qr_code){request->data, request->length});
}

static qr_status_word replace_code(const qr_request *request, qr_role authority, qr_role whose)
{
    qr_code known, new;

    return read_two_codes(request, &known, &new) ? qr_vault_set_code(authority, known, whose, new)
                                                 : QR_SW_WRONG_DATA;
}

static qr_status_word change_code(qr_request *request)
{
    qr_role role;

    return read_role(request->parameters, &role) ? replace_code(request, role, role)
                                                 : QR_SW_WRONG_PARAMETERS;
}

static qr_status_word unblock(qr_request *request)
{
    return request->parameters == PIN_REFERENCE ? replace_code(request, QR_ADMIN, QR_OWNER)
                                                : QR_SW_WRONG_PARAMETERS;
}

static qr_status_word generate(qr_request *request)
{
    if (request->parameters != 0 && request->parameters != UNTRIED) {
        return QR_SW_WRONG_PARAMETERS;
    }
    if (request->length != 3 || request->data[0] != ALGORITHM_TAG || request->data[1] != 1) {
        return QR_SW_WRONG_DATA;
    }
    if (!qr_vault_is_open_to(QR_ADMIN)) {
        return QR_SW_NOT_VERIFIED;
    }
    return qr_keys_generate(request->data[2], request->parameters != UNTRIED, request->data,
                            &request->answer_length);
}

static qr_status_word authenticate(qr_request *request)
{
    uint8_t message[QR_SIGNED_BYTES];

    if (request->length != QR_SIGNED_BYTES && request->length != QR_SHORT_SIGNED_BYTES) {
        return QR_SW_WRONG_LENGTH;
    }
    if (!qr_vault_is_open_to(QR_OWNER)) {
        return QR_SW_NOT_VERIFIED;
    }
    memcpy(message, request->data, request->length);
    qr_status_word word =
        qr_keys_sign(message, request->length, request->data, &request->answer_length);
    /* One PIN, one signature. */
    qr_vault_lock();
    return word;
}

static qr_status_word describe(qr_request *request)
{
    qr_state state;
    qr_status_word word = qr_store_read_state(&state);
    const uint8_t answer[] = {state.format, state.algorithm, state.locks[QR_OWNER].tries,
                              state.locks[QR_ADMIN].tries, qr_store_holds(&state, QR_CERTIFICATE)};

    memcpy(request->data, answer, sizeof answer);
    request->answer_length = sizeof answer;
    return word == QR_SW_NOT_NOW ? QR_SW_OK : word;
}

static qr_status_word get_data(qr_request *request)
{
    qr_state state;
    qr_status_word word;

    if (request->length != 0) {
        return QR_SW_WRONG_LENGTH;
    }
    switch (request->parameters) {
    case STATE_TAG:
        return describe(request);
    case PUBLIC_KEY_TAG:
        return qr_keys_public(request->data, &request->answer_length);
    case CERTIFICATE_TAG:
        word = qr_store_read_state(&state);
        return word != QR_SW_OK
                   ? word
                   : qr_store_read(&state, QR_CERTIFICATE, request->data, &request->answer_length);
    default:
        return QR_SW_NOT_FOUND;
    }
}

static qr_status_word put_data(qr_request *request)
{
    qr_state state;

    if (request->parameters != CERTIFICATE_TAG) {
        return QR_SW_WRONG_PARAMETERS;
    }
    if (request->length == 0) {
        return QR_SW_WRONG_LENGTH;
    }
    if (!qr_vault_is_open_to(QR_ADMIN)) {
        return QR_SW_NOT_VERIFIED;
    }
    qr_status_word word = qr_store_read_state(&state);
    if (word == QR_SW_OK && !qr_store_holds(&state, QR_KEY_PAIR)) {
        return QR_SW_NOT_FOUND;
    }
    return word != QR_SW_OK
               ? word
               : qr_store_replace(&state, QR_CERTIFICATE, request->data, request->length);
}

qr_status_word qr_card_handle(qr_request *request)
{
    static const struct {
        uint8_t instruction;
        bool has_parameters;
        qr_status_word (*handler)(qr_request *request);
    } commands[] = {
        {0xa4, true, select_application},
        {0x44, false, initialise},
        {0xe6, false, erase},
        {0x20, true, verify},
        {0x24, true, change_code},
        {0x2c, true, unblock},
        {0x47, true, generate},
        {0x88, false, authenticate},
        {0xca, true, get_data},
        {QR_PUT_DATA, true, put_data},
    };

    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (commands[i].instruction == request->instruction) {
            return commands[i].has_parameters || request->parameters == 0
                       ? commands[i].handler(request)
                       : QR_SW_WRONG_PARAMETERS;
        }
    }
    return QR_SW_UNKNOWN_INSTRUCTION;
}
