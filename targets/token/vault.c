#include "vault.h"

#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/aes.h>
#include <wolfssl/wolfcrypt/error-crypt.h>
#include <wolfssl/wolfcrypt/pwdbased.h>
#include <wolfssl/wolfcrypt/sha256.h>

#include "heap.h"
#include "qrig/entropy.h"
#include "wipe.h"

/* No count that a microcontroller can afford protects a short PIN in a dumped flash. */
enum { ITERATIONS = 2048, LONGEST_CODE = 64 };

static const struct {
    uint8_t shortest, tries;
} rules[QR_ROLE_COUNT] = {[QR_OWNER] = {4, 3}, [QR_ADMIN] = {8, 10}};

static uint8_t storage_key[QR_STORAGE_KEY_BYTES];
static qr_role opened_by = QR_ROLE_COUNT;

typedef struct {
    const uint8_t *key, *nonce, *extra;
    size_t extra_length;
    uint8_t *data;
    size_t length;
    uint8_t *tag;
} sealed;

/* QR_SW_WRONG_CODE if the tag does not check. */
static qr_status_word gcm(const sealed *box, bool is_sealing)
{
    Aes *aes = qr_heap_alloc(sizeof *aes);

    if (aes == NULL) {
        return QR_SW_NO_ROOM;
    }
    int error = wc_AesInit(aes, NULL, INVALID_DEVID);
    error = error != 0 ? error : wc_AesGcmSetKey(aes, box->key, QR_STORAGE_KEY_BYTES);
    if (error == 0 && is_sealing) {
        error = wc_AesGcmEncrypt(aes, box->data, box->data, (word32)box->length, box->nonce,
                                 QR_NONCE_BYTES, box->tag, QR_TAG_BYTES, box->extra,
                                 (word32)box->extra_length);
    } else if (error == 0) {
        error = wc_AesGcmDecrypt(aes, box->data, box->data, (word32)box->length, box->nonce,
                                 QR_NONCE_BYTES, box->tag, QR_TAG_BYTES, box->extra,
                                 (word32)box->extra_length);
    }
    qr_heap_wipe_and_free(aes);
    return error == 0 ? QR_SW_OK : error == AES_GCM_AUTH_E ? QR_SW_WRONG_CODE : QR_SW_FAILED;
}

/* Derives a key from the code with PBKDF2, and wraps or unwraps the storage key under it. A derived
 * key only ever wraps one storage key, so the salt can serve as its nonce. */
static qr_status_word wrap_or_unwrap(qr_lock *lock, qr_role role, qr_code code, bool is_sealing)
{
    const uint8_t *count = lock->iterations, context[] = {QR_TOKEN_FORMAT, (uint8_t)role};
    int iterations = (count[0] & 0x7f) << 24 | count[1] << 16 | count[2] << 8 | count[3];
    uint8_t key[QR_STORAGE_KEY_BYTES];
    qr_status_word word = QR_SW_FAILED;

    if (wc_PBKDF2(key, code.bytes, (int)code.length, lock->salt, sizeof lock->salt, iterations,
                  sizeof key, WC_SHA256) == 0) {
        word = gcm(&(sealed){key, lock->salt, context, sizeof context, lock->wrapped,
                             sizeof lock->wrapped, lock->tag},
                   is_sealing);
    }
    qr_wipe(key, sizeof key);
    return word;
}

static qr_status_word wrap(qr_state *state, qr_role role, qr_code code)
{
    qr_lock lock = {.tries = rules[role].tries,
                    .iterations = {0, 0, ITERATIONS >> 8, ITERATIONS & 0xff}};

    /* A salt need not be secret, so a board can change its PIN with its radio off. */
    qr_entropy_get_best_effort(lock.salt, sizeof lock.salt);
    memcpy(lock.wrapped, storage_key, sizeof storage_key);
    qr_status_word word = wrap_or_unwrap(&lock, role, code, true);
    if (word == QR_SW_OK) {
        state->locks[role] = lock;
    }
    qr_wipe(&lock, sizeof lock);
    return word;
}

static bool is_allowed(qr_role role, qr_code code)
{
    return code.length >= rules[role].shortest && code.length <= LONGEST_CODE;
}

void qr_vault_lock(void)
{
    qr_wipe(storage_key, sizeof storage_key);
    opened_by = QR_ROLE_COUNT;
}

bool qr_vault_is_open_to(qr_role role)
{
    return opened_by == role;
}

qr_status_word qr_vault_initialise(qr_code admin, qr_code pin)
{
    qr_state state;
    qr_status_word word = qr_store_read_state(&state);

    if (word != QR_SW_NOT_NOW) {
        return word == QR_SW_OK ? QR_SW_NOT_NOW : word;
    }
    if (!is_allowed(QR_ADMIN, admin) || !is_allowed(QR_OWNER, pin)) {
        return QR_SW_WRONG_DATA;
    }
    if (qr_entropy_get(storage_key, sizeof storage_key) != QR_OK) {
        return QR_SW_NO_ENTROPY;
    }
    if ((word = wrap(&state, QR_ADMIN, admin)) == QR_SW_OK &&
        (word = wrap(&state, QR_OWNER, pin)) == QR_SW_OK) {
        word = qr_store_write_state(&state);
    }
    qr_vault_lock();
    return word;
}

qr_status_word qr_vault_erase(void)
{
    qr_state state;
    bool is_guarded = qr_store_read_state(&state) == QR_SW_OK && state.locks[QR_ADMIN].tries > 0;

    if (is_guarded && !qr_vault_is_open_to(QR_ADMIN)) {
        return QR_SW_NOT_VERIFIED;
    }
    qr_vault_lock();
    return qr_store_erase();
}

qr_status_word qr_vault_verification_status(qr_role role)
{
    qr_state state;
    qr_status_word word = qr_store_read_state(&state);

    if (word != QR_SW_OK || qr_vault_is_open_to(role)) {
        return word;
    }
    return state.locks[role].tries == 0 ? QR_SW_BLOCKED
                                        : QR_SW_WRONG_CODE | state.locks[role].tries;
}

qr_status_word qr_vault_unlock(qr_role role, qr_code code)
{
    qr_state state;
    qr_status_word word = qr_store_read_state(&state);

    qr_vault_lock();
    if (word != QR_SW_OK || state.locks[role].tries == 0) {
        return word != QR_SW_OK ? word : QR_SW_BLOCKED;
    }
    if (!is_allowed(role, code)) {
        return QR_SW_WRONG_DATA;
    }
    /* The try is counted before the code is checked, or cutting the power could make it free. */
    state.locks[role].tries--;
    if ((word = qr_store_write_state(&state)) != QR_SW_OK) {
        return word;
    }
    qr_lock opened = state.locks[role];
    if ((word = wrap_or_unwrap(&opened, role, code, false)) == QR_SW_OK) {
        state.locks[role].tries = rules[role].tries;
        word = qr_store_write_state(&state);
    }
    if (word == QR_SW_OK) {
        memcpy(storage_key, opened.wrapped, sizeof storage_key);
        opened_by = role;
    }
    qr_wipe(&opened, sizeof opened);
    return word == QR_SW_WRONG_CODE ? word | state.locks[role].tries : word;
}

qr_status_word qr_vault_set_code(qr_role authority, qr_code known, qr_role whose, qr_code new)
{
    qr_status_word word =
        is_allowed(whose, new) ? qr_vault_unlock(authority, known) : QR_SW_WRONG_DATA;
    qr_state state;

    if (word == QR_SW_OK && (word = qr_store_read_state(&state)) == QR_SW_OK &&
        (word = wrap(&state, whose, new)) == QR_SW_OK) {
        word = qr_store_write_state(&state);
    }
    qr_vault_lock();
    return word;
}

static qr_status_word use_box(uint8_t *box, size_t public_length, size_t secret_length,
                              bool is_sealing)
{
    uint8_t *nonce = box + public_length, *secret = nonce + QR_NONCE_BYTES;

    if (opened_by == QR_ROLE_COUNT) {
        return QR_SW_NOT_VERIFIED;
    }
    if (is_sealing && qr_entropy_get(nonce, QR_NONCE_BYTES) != QR_OK) {
        return QR_SW_NO_ENTROPY;
    }
    qr_status_word word = gcm(&(sealed){storage_key, nonce, box, public_length, secret,
                                        secret_length, secret + secret_length},
                              is_sealing);
    return word == QR_SW_WRONG_CODE ? QR_SW_STORAGE_FAILED : word;
}

qr_status_word qr_vault_seal(uint8_t *box, size_t public_length, size_t secret_length)
{
    return use_box(box, public_length, secret_length, true);
}

qr_status_word qr_vault_unseal(uint8_t *box, size_t public_length, size_t secret_length)
{
    return use_box(box, public_length, secret_length, false);
}
