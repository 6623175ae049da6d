#include "algorithms.h"

#include <string.h>
#include <wolfssl/options.h>
#ifdef OPENSSL_EXTRA
#include <wolfssl/openssl/ssl.h>
#endif
#include <wolfssl/ssl.h>

#ifndef OPENSSL_EXTRA
/* Only the OpenSSL layer has these numbers, and only its callers ask for them. */
enum { WC_NID_X9_62_id_ecPublicKey = -1, WC_NID_ED25519 = -2 };
#endif

#define COUNT(table) (sizeof(table) / sizeof *(table))

static const struct {
    const char *name;
    int group;
    const char *curve_name;
} key_exchanges[] = {
#define QR_KEX_ROWS
#include "algorithm_rows.h"
#undef QR_KEX_ROWS
};

/* An image for pre-shared keys alone has only the last row. */
static const struct {
    const char *name;
    int nid;
    int scheme;
} signatures[] = {
#define QR_SIG_ROWS
#include "algorithm_rows.h"
#undef QR_SIG_ROWS
    {"unknown", 0, 0},
};

/* RFC 8446, appendix B.4. */
static const struct {
    const char *name;
    int number;
} ciphers[] = {
#ifdef HAVE_AESGCM
    {"aes-128-gcm", 0x1301},
#endif
#ifdef HAVE_CHACHA
    {"chacha20-poly1305", 0x1303},
#endif
};

int qr_kex_group(const char *name)
{
    for (size_t i = 0; i < COUNT(key_exchanges); i++) {
        if (strcmp(key_exchanges[i].name, name) == 0) {
            return key_exchanges[i].group;
        }
    }
    return 0;
}

const char *qr_kex_from_curve_name(const char *curve_name)
{
    for (size_t i = 0; curve_name != NULL && i < COUNT(key_exchanges); i++) {
        if (strcmp(key_exchanges[i].curve_name, curve_name) == 0) {
            return key_exchanges[i].name;
        }
    }
    return "unknown";
}

const char *qr_sig_from_nid(int nid)
{
    size_t i = 0;

    while (i + 1 < COUNT(signatures) && signatures[i].nid != nid) {
        i++;
    }
    return signatures[i].name;
}

int qr_sig_scheme(const char *name)
{
    size_t i = 0;

    while (i + 1 < COUNT(signatures) && strcmp(signatures[i].name, name) != 0) {
        i++;
    }
    return signatures[i].scheme;
}

const char *qr_cipher_from_suite(int suite)
{
    for (size_t i = 0; i < COUNT(ciphers); i++) {
        if (ciphers[i].number == suite) {
            return ciphers[i].name;
        }
    }
    return "unknown";
}

int qr_cipher_suite(const char *name)
{
    for (size_t i = 0; i < COUNT(ciphers); i++) {
        if (strcmp(ciphers[i].name, name) == 0) {
            return ciphers[i].number;
        }
    }
    return 0;
}
