#include <string.h>

#include "api.h"
#include "compat.h"
#include "fips202.h"
#include "randombytes.h"

static void derive(uint8_t *ss, const uint8_t *key, const uint8_t *ct)
{
    uint8_t both[72];

    memcpy(both, key, 32);
    memcpy(both + 32, ct, 40);
    shake256(ss, 32, both, sizeof both);
}

int PQCLEAN_TOY_CLEAN_crypto_kem_keypair(uint8_t *pk, uint8_t *sk)
{
    randombytes(sk, 48);
    memcpy(pk, sk, 32);
    return 0;
}

int PQCLEAN_TOY_CLEAN_crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    randombytes(ct, 40);
    derive(ss, pk, ct);
    return 0;
}

int PQCLEAN_TOY_CLEAN_crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    derive(ss, sk, ct);
    return 0;
}
