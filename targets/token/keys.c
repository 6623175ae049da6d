#include "keys.h"

#include <string.h>

#include "schemes/operations.h"

#include <wolfssl/wolfcrypt/dilithium.h>
#include <wolfssl/wolfcrypt/falcon.h>
#include <wolfssl/wolfcrypt/hmac.h>

#include "qrig/entropy.h"
#include "vault.h"
#include "wipe.h"

extern qr_operation *const qr_p384[];
WC_RNG qr_rng;

/* By their numbers in commands and in storage. */
static const qr_scheme schemes[] = {
    [1] = {"ml-dsa-87", WC_MLDSA_87_PUB_KEY_SIZE, WC_MLDSA_87_KEY_SIZE, WC_MLDSA_87_SIG_SIZE, 0,
           qr_ml_dsa, WC_ML_DSA_87},
    [2] = {"falcon-1024", FALCON_LEVEL5_PUB_KEY_SIZE, FALCON_LEVEL5_KEY_SIZE,
           FALCON_LEVEL5_SIG_SIZE, 0, qr_falcon, FALCON_LEVEL5},
    [3] = {"ecdsa-p384", 97, 48, 96, 0, qr_p384, 0},
};

/* While signing, random bytes come from the private key, the message and the pool together. So a
 * board signs safely even when its generator has no entropy, as an ESP32's has not without Wi-Fi.
 */
static struct {
    bool is_on;
    uint32_t draws;
    uint8_t seed[WC_SHA512_DIGEST_SIZE];
} hedge;

int qr_wolfssl_random(unsigned char *out, unsigned length)
{
    if (!hedge.is_on) {
        return qr_entropy_get(out, length) == QR_OK ? 0 : RNG_FAILURE_E;
    }
    hedge.draws++;
    return wc_HKDF_Expand(WC_SHA512, hedge.seed, sizeof hedge.seed, (const byte *)&hedge.draws,
                          sizeof hedge.draws, out, length);
}

static bool start_hedge(const qr_material *material)
{
    uint8_t salt[QR_SIGNED_BYTES + 32 + 1] = {[QR_SIGNED_BYTES + 32] =
                                                  (uint8_t)material->message.length};

    memcpy(salt, material->message.bytes, material->message.length);
    qr_entropy_get_best_effort(salt + QR_SIGNED_BYTES, 32);
    hedge.is_on =
        wc_HKDF_Extract(WC_SHA512, salt, sizeof salt, WHOLE(material->secret_key), hedge.seed) == 0;
    return hedge.is_on;
}

static const qr_scheme *scheme_numbered(unsigned number)
{
    return number > 0 && number < sizeof schemes / sizeof *schemes ? &schemes[number] : NULL;
}

static size_t box_bytes(const qr_scheme *scheme)
{
    return scheme->public_bytes + QR_NONCE_BYTES + scheme->secret_bytes + QR_TAG_BYTES;
}

static qr_material keys_in(uint8_t *box, const qr_scheme *scheme)
{
    return (qr_material){
        .public_key = {box, scheme->public_bytes},
        .secret_key = {box + scheme->public_bytes + QR_NONCE_BYTES, scheme->secret_bytes}};
}

static qr_status_word run(const qr_scheme *scheme, qr_op op, qr_material *material)
{
    qr_heap.failures = 0;
    bool is_done = wc_InitRng(&qr_rng) == 0 && scheme->operations[op](scheme, material);
    return qr_heap.failures != 0 ? QR_SW_NO_ROOM : is_done ? QR_SW_OK : QR_SW_FAILED;
}

static qr_status_word load(uint8_t *box, const qr_scheme **scheme)
{
    qr_state state;
    size_t length;
    qr_status_word word = qr_store_read_state(&state);

    if (word != QR_SW_OK || (word = qr_store_read(&state, QR_KEY_PAIR, box, &length)) != QR_SW_OK) {
        return word;
    }
    *scheme = scheme_numbered(state.algorithm);
    return *scheme != NULL && length == box_bytes(*scheme) ? QR_SW_OK : QR_SW_STORAGE_FAILED;
}

qr_status_word qr_keys_public(uint8_t *out, size_t *length)
{
    const qr_scheme *scheme = NULL;
    qr_status_word word = load(out, &scheme);

    /* Not even the sealed key stays in the buffer that answers come from. */
    *length = word == QR_SW_OK ? scheme->public_bytes : 0;
    memset(out + *length, 0, QR_OBJECT_MAX - *length);
    return word;
}

static qr_status_word sign(const qr_scheme *scheme, qr_material *material, qr_buffer message,
                           uint8_t *out)
{
    material->message = message;
    material->output = (qr_buffer){out, scheme->output_bytes};
    qr_status_word word = start_hedge(material) ? run(scheme, QR_PRODUCE, material) : QR_SW_NO_ROOM;
    qr_wipe(&hedge, sizeof hedge);
    return word;
}

qr_status_word qr_keys_generate(unsigned algorithm, bool must_sign, uint8_t *out, size_t *length)
{
    const qr_scheme *scheme = scheme_numbered(algorithm);
    qr_state state;

    if (scheme == NULL || !qr_entropy_is_ready()) {
        return scheme == NULL ? QR_SW_WRONG_DATA : QR_SW_NO_ENTROPY;
    }
    uint8_t *box = qr_heap_alloc(box_bytes(scheme));
    if (box == NULL) {
        return QR_SW_NO_ROOM;
    }
    qr_material material = keys_in(box, scheme);
    qr_status_word word = run(scheme, QR_KEYGEN, &material);
    if (word == QR_SW_OK && must_sign) {
        word = sign(scheme, &material, (qr_buffer){(uint8_t[QR_SIGNED_BYTES]){0}, QR_SIGNED_BYTES},
                    out);
        qr_wipe(out, scheme->output_bytes);
    }
    if (word == QR_SW_OK &&
        (word = qr_vault_seal(box, scheme->public_bytes, scheme->secret_bytes)) == QR_SW_OK &&
        (word = qr_store_read_state(&state)) == QR_SW_OK) {
        state.algorithm = (uint8_t)algorithm;
        state.places[QR_CERTIFICATE] = (qr_place){0};
        word = qr_store_replace(&state, QR_KEY_PAIR, box, box_bytes(scheme));
    }
    if (word == QR_SW_OK) {
        memcpy(out, box, *length = scheme->public_bytes);
    }
    qr_heap_wipe_and_free(box);
    return word;
}

qr_status_word qr_keys_sign(uint8_t *message, size_t message_length, uint8_t *out, size_t *length)
{
    const qr_scheme *scheme = NULL;
    qr_status_word word = load(out, &scheme);
    uint8_t *box = word == QR_SW_OK ? qr_heap_alloc(box_bytes(scheme)) : NULL;

    if (box != NULL) {
        memcpy(box, out, box_bytes(scheme));
    }
    memset(out, 0, QR_OBJECT_MAX);
    if (box == NULL) {
        return word == QR_SW_OK ? QR_SW_NO_ROOM : word;
    }
    qr_material material = keys_in(box, scheme);
    if ((word = qr_vault_unseal(box, scheme->public_bytes, scheme->secret_bytes)) == QR_SW_OK) {
        word = sign(scheme, &material, (qr_buffer){message, message_length}, out);
    }
    /* A signature that was given up half way can betray the key. */
    *length = word == QR_SW_OK ? material.output.length : 0;
    qr_wipe(out + *length, scheme->output_bytes - *length);
    qr_heap_wipe_and_free(box);
    return word;
}
