/* PQClean's portable code for the three algorithms of the ESP32 study. */
#include <crypto_kem/kyber512/clean/api.h>
#include <crypto_kem/lightsaber/clean/api.h>
#include <crypto_sign/dilithium2/clean/api.h>

#include "heap.h"
#include "random.h"
#include "implementation.h"

int PQCLEAN_randombytes(uint8_t *out, size_t length)
{
    qr_random(out, length);
    return 0;
}

/* PQClean exits if it cannot allocate a Keccak state, of which it holds two at most. It gets a
 * spare one instead, and the failure, which has been counted, voids the operation. */
enum { SPARES = 4, STATE_WORDS = 26 };
static uint64_t spares[SPARES][STATE_WORDS];

void *qr_pqclean_malloc(size_t size)
{
    static unsigned next;
    void *block = qr_heap_alloc(size);

    return block != NULL || size > sizeof *spares ? block : spares[next++ % SPARES];
}

void qr_pqclean_free(void *block)
{
    if ((uintptr_t)block - (uintptr_t)spares >= sizeof spares) {
        qr_heap_free(block);
    }
}

#define OPERATION(name, call)                                                                      \
    static bool name(const qr_scheme *scheme, qr_material *m)                                      \
    {                                                                                              \
        (void)scheme;                                                                              \
        return (call) == 0;                                                                        \
    }

OPERATION(kyber_keygen,
          PQCLEAN_KYBER512_CLEAN_crypto_kem_keypair(m->public_key.bytes, m->secret_key.bytes))
OPERATION(kyber_encaps, PQCLEAN_KYBER512_CLEAN_crypto_kem_enc(m->output.bytes, m->message.bytes,
                                                              m->public_key.bytes))
OPERATION(kyber_decaps, PQCLEAN_KYBER512_CLEAN_crypto_kem_dec(m->recovered.bytes, m->output.bytes,
                                                              m->secret_key.bytes))
OPERATION(saber_keygen,
          PQCLEAN_LIGHTSABER_CLEAN_crypto_kem_keypair(m->public_key.bytes, m->secret_key.bytes))
OPERATION(saber_encaps, PQCLEAN_LIGHTSABER_CLEAN_crypto_kem_enc(m->output.bytes, m->message.bytes,
                                                                m->public_key.bytes))
OPERATION(saber_decaps, PQCLEAN_LIGHTSABER_CLEAN_crypto_kem_dec(m->recovered.bytes, m->output.bytes,
                                                                m->secret_key.bytes))
OPERATION(dilithium_keygen,
          PQCLEAN_DILITHIUM2_CLEAN_crypto_sign_keypair(m->public_key.bytes, m->secret_key.bytes))
OPERATION(dilithium_sign,
          PQCLEAN_DILITHIUM2_CLEAN_crypto_sign_signature(m->output.bytes, &m->output.length,
                                                         m->message.bytes, m->message.length,
                                                         m->secret_key.bytes))
OPERATION(dilithium_verify,
          PQCLEAN_DILITHIUM2_CLEAN_crypto_sign_verify(m->output.bytes, m->output.length,
                                                      m->message.bytes, m->message.length,
                                                      m->public_key.bytes))

#define KEY_SIZES(prefix) prefix##_CLEAN_CRYPTO_PUBLICKEYBYTES, prefix##_CLEAN_CRYPTO_SECRETKEYBYTES
#define KEM_SIZES(prefix)                                                                          \
    KEY_SIZES(prefix), prefix##_CLEAN_CRYPTO_CIPHERTEXTBYTES, prefix##_CLEAN_CRYPTO_BYTES

const qr_scheme *qr_scheme_find(const char *name)
{
    static qr_operation *const kyber[] = {kyber_keygen, kyber_encaps, kyber_decaps};
    static qr_operation *const saber[] = {saber_keygen, saber_encaps, saber_decaps};
    static qr_operation *const dilithium[] = {dilithium_keygen, dilithium_sign, dilithium_verify};
    static const qr_scheme schemes[] = {
        {"kyber-512", KEM_SIZES(PQCLEAN_KYBER512), kyber, 0},
        {"lightsaber", KEM_SIZES(PQCLEAN_LIGHTSABER), saber, 0},
        {"dilithium2", KEY_SIZES(PQCLEAN_DILITHIUM2), PQCLEAN_DILITHIUM2_CLEAN_CRYPTO_BYTES, 0,
         dilithium, 0},
        {0},
    };

    return qr_scheme_in(schemes, name);
}
