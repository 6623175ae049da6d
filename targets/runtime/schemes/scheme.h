/* One interface to every algorithm: keys and outputs are bytes, as in NIST's own API. */
#ifndef QRIG_SCHEME_H
#define QRIG_SCHEME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *bytes;
    size_t length;
} qr_buffer;

typedef struct {
    qr_buffer public_key, secret_key;
    qr_buffer output;    /* a ciphertext, or a signature, whose length signing sets */
    qr_buffer message;   /* what is signed, or the secret that encapsulation makes */
    qr_buffer recovered; /* the secret that decapsulation finds */
} qr_material;

/* For a signature the second and third are signing and verifying. */
typedef enum { QR_KEYGEN, QR_PRODUCE, QR_CONSUME, QR_OP_COUNT } qr_op;

typedef struct qr_scheme qr_scheme;
/* False for an error, and for a signature that is refused. */
typedef bool qr_operation(const qr_scheme *scheme, qr_material *material);

struct qr_scheme {
    const char *name;
    size_t public_bytes, secret_bytes, output_bytes;
    size_t shared_bytes; /* zero for a signature */
    qr_operation *const *operations;
    int parameter; /* the implementation's own */
};

#endif
