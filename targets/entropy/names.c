#include "names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wolfssl/internal.h>

enum { GROUPS = 8, GROUP_DIGITS = 4, GROUP_WIDTH = GROUP_DIGITS + 1 };

static bool is_host_letter(char letter)
{
    char lower = letter | ('a' - 'A');

    return (lower >= 'a' && lower <= 'z') || letter == '-' || letter == '_';
}

qr_name_kind qr_name_kind_of(const char *name)
{
    qr_name_kind kind = QR_ADDRESS;

    for (const char *at = name; *at != '\0'; at++) {
        if (is_host_letter(*at)) {
            kind = QR_HOST_NAME;
        } else if (*at != '.' && (*at < '0' || *at > '9')) {
            bool is_ipv6 = *at == ':' && name[strspn(name, "0123456789abcdefABCDEF:")] == '\0';
            return is_ipv6 ? QR_ADDRESS : QR_COMMON_NAME;
        }
    }
    return kind;
}

/* wolfSSL compares text, and writes a certificate's IPv6 address with all of its zeros. */
static bool write_in_full(const char *address, char out[GROUPS * GROUP_WIDTH])
{
    const char *gap = strstr(address, "::");
    unsigned groups[GROUPS], count = 0, before_gap = 0;

    for (const char *at = address; *(at += strspn(at, ":")) != '\0'; at += strcspn(at, ":")) {
        if (count == GROUPS || strcspn(at, ":") > GROUP_DIGITS) {
            return false;
        }
        groups[count++] = (unsigned)strtoul(at, NULL, 16);
        before_gap += gap == NULL || at < gap;
    }
    for (unsigned i = 0, zeros = GROUPS - count; i < GROUPS; i++) {
        unsigned group = i < before_gap           ? groups[i]
                         : i < before_gap + zeros ? 0
                                                  : groups[i - zeros];
        snprintf(out + i * GROUP_WIDTH, GROUP_WIDTH, "%04X", group & 0xffff);
        out[i * GROUP_WIDTH + GROUP_DIGITS] = i == GROUPS - 1 ? '\0' : ':';
    }
    return gap != NULL || count == GROUPS;
}

/* wolfSSL_check_domain_name refuses a name of one word, although its check can match one. */
static bool require_any_host(WOLFSSL *ssl, const char *name)
{
    size_t length = strlen(name);
    byte *copy = XMALLOC(length + 1, ssl->heap, DYNAMIC_TYPE_DOMAIN);

    if (copy != NULL) {
        ssl->buffers.domainName.buffer = memcpy(copy, name, length + 1);
        ssl->buffers.domainName.length = (word32)length;
    }
    return copy != NULL;
}

bool qr_name_require(WOLFSSL *ssl, const char *name)
{
    char full[GROUPS * GROUP_WIDTH];

    switch (qr_name_kind_of(name)) {
    case QR_HOST_NAME:
        return require_any_host(ssl, name);
    case QR_ADDRESS:
        if (strchr(name, ':') != NULL) {
            if (!write_in_full(name, full)) {
                return false;
            }
            name = full;
        }
        return wolfSSL_check_ip_address(ssl, name) == WOLFSSL_SUCCESS;
    default:
        return true;
    }
}

/* wolfSSL passes over the common name of a certificate that has any other, even an address. */
bool qr_name_is_common_name(const char *name, qr_der subject)
{
    static const uint8_t common_name[] = {0x55, 4, 3};
    qr_der sets, set, attribute, type, value;

    for (qr_der_take(&subject, &sets); qr_der_take(&sets, &set).length != 0;) {
        qr_der_take(&set, &attribute);
        qr_der_take(&attribute, &type);
        qr_der_take(&attribute, &value);
        if (type.length == sizeof common_name && value.length == strlen(name) &&
            memcmp(type.bytes, common_name, type.length) == 0 &&
            memcmp(value.bytes, name, value.length) == 0) {
            return true;
        }
    }
    return false;
}
