/* Stepping through DER, to find fields that wolfSSL does not give. It checks nothing but bounds. */
#ifndef QRIG_DER_H
#define QRIG_DER_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *bytes;
    size_t length;
} qr_der;

/* Takes the first element off `rest`, and returns it with its header. `content` may be NULL. All
 * three are left empty if there is no whole element. */
qr_der qr_der_take(qr_der *rest, qr_der *content);

typedef struct {
    qr_der serial, issuer, subject, key; /* with their headers */
    qr_der algorithm, signature;         /* the contents of the identifier, and of the bit string */
} qr_certificate_fields;

qr_certificate_fields qr_der_certificate(qr_der certificate);

/* The list of certificates in a Certificate message (RFC 8446, section 4.4.2). */
qr_der qr_der_certificate_list(qr_der message);
/* Takes the first off such a list. Both are left empty if it is cut short. */
qr_der qr_der_take_certificate(qr_der *list);

#endif
