/* The leakage trial's controls, in the shape of a KEM that compares a ciphertext with a secret.
 * One stops at the first difference, and one never does. */
#include <string.h>

#include "random.h"
#include "implementation.h"

enum { SECRET_BYTES = 4096, SHARED_BYTES = 1 };

static bool keygen(const qr_scheme *scheme, qr_material *material)
{
    qr_random(material->secret_key.bytes, scheme->secret_bytes);
    return true;
}

static bool encaps(const qr_scheme *scheme, qr_material *material)
{
    memcpy(material->output.bytes, material->secret_key.bytes, scheme->secret_bytes);
    material->message.bytes[0] = 0;
    return true;
}

static bool leaky_decaps(const qr_scheme *scheme, qr_material *material)
{
    const volatile uint8_t *input = material->output.bytes, *secret = material->secret_key.bytes;
    uint8_t difference = 0;

    for (size_t i = 0; i < scheme->secret_bytes && difference == 0; i++) {
        difference = input[i] ^ secret[i];
    }
    material->recovered.bytes[0] = difference;
    return true;
}

static bool constant_decaps(const qr_scheme *scheme, qr_material *material)
{
    const volatile uint8_t *input = material->output.bytes, *secret = material->secret_key.bytes;
    uint8_t difference = 0;

    for (size_t i = 0; i < scheme->secret_bytes; i++) {
        difference |= input[i] ^ secret[i];
    }
    material->recovered.bytes[0] = difference;
    return true;
}

const qr_scheme *qr_scheme_find(const char *name)
{
    static qr_operation *const leaky[] = {keygen, encaps, leaky_decaps};
    static qr_operation *const constant[] = {keygen, encaps, constant_decaps};
    static const qr_scheme schemes[] = {
        {"leaky-control", 0, SECRET_BYTES, SECRET_BYTES, SHARED_BYTES, leaky, 0},
        {"constant-control", 0, SECRET_BYTES, SECRET_BYTES, SHARED_BYTES, constant, 0},
        {0},
    };

    return qr_scheme_in(schemes, name);
}
