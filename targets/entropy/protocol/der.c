#include "der.h"

enum { LONG_FORM = 0x80, MOST_LENGTH_BYTES = 3, VERSION_TAG = 0xa0 };
enum { CONTEXT_LENGTH_BYTES = 1, EXTENSIONS_LENGTH_BYTES = 2, LENGTH_BYTES = 3 };

qr_der qr_der_take(qr_der *rest, qr_der *content)
{
    qr_der whole = {rest->bytes, 0}, inside = whole;

    if (rest->length >= 2) {
        size_t count = rest->bytes[1] & LONG_FORM ? rest->bytes[1] - LONG_FORM : 0;
        size_t header = 2 + count, length = count == 0 ? rest->bytes[1] : 0;

        if (count <= MOST_LENGTH_BYTES && header <= rest->length) {
            for (size_t i = 2; i < header; i++) {
                length = length << 8 | rest->bytes[i];
            }
            if (length <= rest->length - header) {
                inside = (qr_der){rest->bytes + header, length};
                whole.length = header + length;
            }
        }
    }
    *rest = whole.length == 0 ? whole
                              : (qr_der){rest->bytes + whole.length, rest->length - whole.length};
    if (content != NULL) {
        *content = inside;
    }
    return whole;
}

/* RFC 5280, section 4.1. */
qr_certificate_fields qr_der_certificate(qr_der certificate)
{
    qr_certificate_fields fields;
    qr_der parts, body, identifier;

    qr_der_take(&certificate, &parts);
    qr_der_take(&parts, &body);
    qr_der_take(&parts, &identifier);
    qr_der_take(&identifier, &fields.algorithm);
    qr_der_take(&parts, &fields.signature);

    if (body.length != 0 && body.bytes[0] == VERSION_TAG) {
        qr_der_take(&body, NULL);
    }
    fields.serial = qr_der_take(&body, NULL);
    qr_der_take(&body, NULL);
    fields.issuer = qr_der_take(&body, NULL);
    qr_der_take(&body, NULL);
    fields.subject = qr_der_take(&body, NULL);
    fields.key = qr_der_take(&body, NULL);
    return fields;
}

static qr_der take_vector(qr_der *rest, size_t length_bytes)
{
    size_t length = 0;

    for (size_t i = 0; i < length_bytes && i < rest->length; i++) {
        length = length << 8 | rest->bytes[i];
    }
    if (length_bytes + length > rest->length) {
        rest->length = 0;
        return *rest;
    }
    qr_der content = {rest->bytes + length_bytes, length};
    *rest = (qr_der){content.bytes + length, rest->length - length_bytes - length};
    return content;
}

qr_der qr_der_certificate_list(qr_der message)
{
    take_vector(&message, CONTEXT_LENGTH_BYTES);
    return take_vector(&message, LENGTH_BYTES);
}

qr_der qr_der_take_certificate(qr_der *list)
{
    qr_der certificate = take_vector(list, LENGTH_BYTES);

    take_vector(list, EXTENSIONS_LENGTH_BYTES);
    return certificate;
}
