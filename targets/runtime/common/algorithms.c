#include "algorithms.h"

#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/openssl/ssl.h>
#include <wolfssl/ssl.h>

#define COUNT(table) (sizeof(table) / sizeof *(table))

typedef struct {
    const char *name;
    int number;
} numbered;

static const struct {
    const char *name;
    int group;
    const char *curve_name;
} key_exchanges[] = {
#define QR_KEX_ROWS
#include "algorithm_rows.h"
#undef QR_KEX_ROWS
};

static const numbered signatures[] = {
#define QR_SIG_ROWS
#include "algorithm_rows.h"
#undef QR_SIG_ROWS
};

/* RFC 8446, appendix B.4. */
static const numbered ciphers[] = {
    {"aes-128-gcm", 0x1301},
#ifdef HAVE_CHACHA
    {"chacha20-poly1305", 0x1303},
#endif
};

static const char *name_of(const numbered *table, size_t count, int number)
{
    for (size_t i = 0; i < count; i++) {
        if (table[i].number == number) {
            return table[i].name;
        }
    }
    return "unknown";
}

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
    return name_of(signatures, COUNT(signatures), nid);
}

const char *qr_cipher_from_suite(int suite)
{
    return name_of(ciphers, COUNT(ciphers), suite);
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
