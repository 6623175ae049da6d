#include "store.h"

#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/hash.h>

#include "qrig/port.h"

enum { STATE_RECORD = 0, RECORDS_IN_A_BANK = QR_OBJECT_MAX / QR_STORAGE_RECORD_BYTES };
_Static_assert(1 + 2 * QR_OBJECT_COUNT * RECORDS_IN_A_BANK == QR_STORAGE_RECORDS, "they must fit");
_Static_assert(sizeof(qr_state) == 242, "this is a stored format");

static uint8_t record[QR_STORAGE_RECORD_BYTES];

static bool has_hash(const void *data, size_t length, const uint8_t expected[QR_HASH_BYTES])
{
    uint8_t found[QR_HASH_BYTES];

    return wc_Sha256Hash(data, (word32)length, found) == 0 &&
           memcmp(found, expected, sizeof found) == 0;
}

qr_status_word qr_store_read_state(qr_state *state)
{
    int length = qr_port_storage_read(STATE_RECORD, record);
    const size_t hashed = offsetof(qr_state, hash);

    *state = (qr_state){0};
    if (length != sizeof *state || record[0] != QR_TOKEN_FORMAT ||
        !has_hash(record, hashed, record + hashed)) {
        return length == 0 ? QR_SW_NOT_NOW : QR_SW_STORAGE_FAILED;
    }
    memcpy(state, record, sizeof *state);
    return QR_SW_OK;
}

bool qr_store_is_newer(void)
{
    return qr_port_storage_read(STATE_RECORD, record) > 0 && record[0] > QR_TOKEN_FORMAT;
}

qr_status_word qr_store_write_state(qr_state *state)
{
    state->format = QR_TOKEN_FORMAT;
    return wc_Sha256Hash((const byte *)state, offsetof(qr_state, hash), state->hash) == 0 &&
                   qr_port_storage_write(STATE_RECORD, (const uint8_t *)state, sizeof *state)
               ? QR_SW_OK
               : QR_SW_STORAGE_FAILED;
}

static unsigned first_record(qr_object object, unsigned bank)
{
    return 1 + (2 * object + (bank & 1)) * RECORDS_IN_A_BANK;
}

static size_t length_of(const qr_place *place)
{
    return (size_t)place->length[0] << 8 | place->length[1];
}

static size_t piece_at(size_t offset, size_t length)
{
    return length - offset < sizeof record ? length - offset : sizeof record;
}

bool qr_store_holds(const qr_state *state, qr_object object)
{
    return length_of(&state->places[object]) != 0;
}

qr_status_word qr_store_read(const qr_state *state, qr_object object, uint8_t *out, size_t *length)
{
    const qr_place *place = &state->places[object];
    size_t whole = length_of(place);
    unsigned number = first_record(object, place->bank);

    if (whole == 0 || whole > QR_OBJECT_MAX) {
        return whole == 0 ? QR_SW_NOT_FOUND : QR_SW_STORAGE_FAILED;
    }
    for (size_t offset = 0; offset < whole; offset += sizeof record) {
        if (qr_port_storage_read(number++, record) != (int)piece_at(offset, whole)) {
            return QR_SW_STORAGE_FAILED;
        }
        memcpy(out + offset, record, piece_at(offset, whole));
    }
    *length = whole;
    return has_hash(out, whole, place->hash) ? QR_SW_OK : QR_SW_STORAGE_FAILED;
}

/* Deletes what the state does not name. What a power cut leaves here goes the next time. */
static bool sweep(const qr_state *state)
{
    bool is_clean = true;

    for (qr_object object = 0; object < QR_OBJECT_COUNT; object++) {
        const qr_place *place = &state->places[object];
        unsigned kept = first_record(object, place->bank);
        for (unsigned n = first_record(object, 0); n < first_record(object + 1, 0); n++) {
            bool is_named = n >= kept && (n - kept) * sizeof record < length_of(place);
            if (!is_named && qr_port_storage_read(n, record) != 0) {
                is_clean &= qr_port_storage_write(n, NULL, 0);
            }
        }
    }
    return is_clean;
}

qr_status_word qr_store_replace(qr_state *state, qr_object object, const uint8_t *data,
                                size_t length)
{
    qr_place *place = &state->places[object];

    *place = (qr_place){.bank = !place->bank, .length = {(uint8_t)(length >> 8), (uint8_t)length}};
    unsigned number = first_record(object, place->bank);
    for (size_t offset = 0; offset < length; offset += sizeof record) {
        if (!qr_port_storage_write(number++, data + offset, piece_at(offset, length))) {
            return QR_SW_STORAGE_FAILED;
        }
    }
    if (wc_Sha256Hash(data, (word32)length, place->hash) != 0 ||
        qr_store_write_state(state) != QR_SW_OK) {
        return QR_SW_STORAGE_FAILED;
    }
    sweep(state);
    return QR_SW_OK;
}

qr_status_word qr_store_erase(void)
{
    return qr_port_storage_write(STATE_RECORD, NULL, 0) && sweep(&(qr_state){0})
               ? QR_SW_OK
               : QR_SW_STORAGE_FAILED;
}
