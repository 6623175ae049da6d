/* The token's parser, chaining and commands. What lies behind them only checks what it is given. */
#include <stdlib.h>
#include <string.h>

#include "card.c"
#include "transport.h"

static volatile uint8_t sink;
static qr_role opened_by;

static qr_status_word touch(const uint8_t *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        sink = bytes[i];
    }
    return QR_SW_OK;
}

static qr_status_word give(uint8_t *out, size_t *length, size_t size)
{
    memset(out, 0x5a, *length = size);
    return QR_SW_OK;
}

qr_status_word qr_vault_initialise(qr_code admin, qr_code pin)
{
    touch(admin.bytes, admin.length);
    return touch(pin.bytes, pin.length);
}

qr_status_word qr_vault_erase(void)
{
    return QR_SW_NOT_VERIFIED;
}

qr_status_word qr_vault_unlock(qr_role role, qr_code code)
{
    opened_by = role;
    return touch(code.bytes, code.length);
}

void qr_vault_lock(void)
{
    opened_by = QR_ROLE_COUNT;
}

bool qr_vault_is_open_to(qr_role role)
{
    return opened_by == role;
}

qr_status_word qr_vault_verification_status(qr_role role)
{
    return QR_SW_WRONG_CODE | role;
}

qr_status_word qr_vault_set_code(qr_role authority, qr_code known, qr_role whose, qr_code new)
{
    return qr_vault_initialise(known, new);
}

qr_status_word qr_keys_public(uint8_t *out, size_t *length)
{
    return give(out, length, 256);
}

qr_status_word qr_keys_generate(unsigned algorithm, bool must_sign, uint8_t *out, size_t *length)
{
    return opened_by == QR_ADMIN ? give(out, length, 32 * algorithm) : (abort(), 0);
}

qr_status_word qr_keys_sign(uint8_t *message, size_t message_length, uint8_t *out, size_t *length)
{
    return opened_by == QR_OWNER ? give(out, length, 257 + message[message_length - 1])
                                 : (abort(), 0);
}

qr_status_word qr_store_read_state(qr_state *state)
{
    *state = (qr_state){0};
    return QR_SW_OK;
}

bool qr_store_holds(const qr_state *state, qr_object object)
{
    return true;
}

qr_status_word qr_store_read(const qr_state *state, qr_object object, uint8_t *out, size_t *length)
{
    return give(out, length, QR_OBJECT_MAX);
}

qr_status_word qr_store_replace(qr_state *state, qr_object object, const uint8_t *data,
                                size_t length)
{
    return opened_by == QR_ADMIN ? touch(data, length) : (abort(), 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qr_transport_reset();
    qr_vault_lock();
    while (size > 0) {
        size_t length = data[0] < size - 1 ? data[0] : size - 1;
        /* Each of its own exact size, so that the sanitizer sees one byte too many. */
        uint8_t *apdu = memcpy(malloc(length), data + 1, length),
                *response = malloc(QR_RESPONSE_MAX);
        size_t answered = qr_transport_exchange(apdu, length, response);
        if (answered < 2 || (response[answered - 2] >> 4 != 6 && response[answered - 2] != 0x90)) {
            abort();
        }
        free(apdu);
        free(response);
        data += 1 + length;
        size -= 1 + length;
    }
    return 0;
}
