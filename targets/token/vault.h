/* The storage key, which is wrapped under the PIN and under the administrator's code. */
#ifndef QRIG_VAULT_H
#define QRIG_VAULT_H

#include "store.h"

enum { QR_NONCE_BYTES = 12 };

typedef struct {
    const uint8_t *bytes;
    size_t length;
} qr_code;

qr_status_word qr_vault_initialise(qr_code admin, qr_code pin);
/* For the administrator, or for anybody once that code is blocked or the state is damaged. */
qr_status_word qr_vault_erase(void);

qr_status_word qr_vault_unlock(qr_role role, qr_code code);
void qr_vault_lock(void);
bool qr_vault_is_open_to(qr_role role);
/* What VERIFY without a code answers. It costs no try. */
qr_status_word qr_vault_verification_status(qr_role role);
/* `known` is the authority's. The new code gets all its tries, and the vault is left locked. */
qr_status_word qr_vault_set_code(qr_role authority, qr_code known, qr_role whose, qr_code new);

/* AES-256-GCM under the storage key, in place. `box` is what is authenticated, the nonce, the
 * secret and the tag, in that order. */
qr_status_word qr_vault_seal(uint8_t *box, size_t public_length, size_t secret_length);
qr_status_word qr_vault_unseal(uint8_t *box, size_t public_length, size_t secret_length);

#endif
