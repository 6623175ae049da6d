#include "raw.h"

#include <stdio.h>
#include <string.h>

enum { QUANTIS_NUMBER_DIGITS = 3 };

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool parse_quantis(qr_raw *raw, int type, const char *number)
{
    size_t digits = number == NULL ? 0 : strspn(number, "0123456789");

    if (digits == 0 || digits > QUANTIS_NUMBER_DIGITS || number[digits] != '\0') {
        return false;
    }
    raw->quantis.type = type;
    for (size_t i = 0; i < digits; i++) {
        raw->quantis.number = 10 * raw->quantis.number + (unsigned)(number[i] - '0');
    }
    raw->label = type == QUANTIS_PCI ? "quantis-pci" : "quantis-usb";
    return true;
}

qr_spec_kind qr_raw_parse(qr_raw *raw, const char *spec)
{
    const char *path = after(spec, "device:");

    *raw = (qr_raw){.label = "system", .file.parked_pipe = -1};
    if (strcmp(spec, "system") == 0) {
        return QR_SPEC_SYSTEM;
    }
    if (path != NULL && path[0] != '\0' && strlen(path) < sizeof raw->file.path) {
        /* Anything can stand behind a path, so it is never called quantum. */
        strcpy(raw->file.path, path);
        raw->label = "device";
        return QR_SPEC_FILE;
    }
    return parse_quantis(raw, QUANTIS_PCI, after(spec, "quantis:pci:")) ||
                   parse_quantis(raw, QUANTIS_USB, after(spec, "quantis:usb:"))
               ? QR_SPEC_QUANTIS
               : QR_SPEC_BAD;
}

bool qr_raw_prepare(qr_raw *raw, const char *spec, char error[QR_MESSAGE_MAX])
{
    switch (qr_raw_parse(raw, spec)) {
    case QR_SPEC_SYSTEM:
        return true;
    case QR_SPEC_FILE:
        raw->driver = &qr_file_driver;
        return true;
    case QR_SPEC_QUANTIS:
        raw->driver = &qr_quantis_driver;
        return qr_quantis_load(raw, error);
    default:
        snprintf(error, QR_MESSAGE_MAX,
                 "the source must be system, device:PATH, quantis:pci:N or quantis:usb:N");
        return false;
    }
}
