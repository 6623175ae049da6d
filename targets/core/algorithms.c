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
    {"p256", WOLFSSL_ECC_SECP256R1, "SECP256R1"},
    {"x25519", WOLFSSL_ECC_X25519, "X25519"},
    {"ml-kem-512", WOLFSSL_ML_KEM_512, "ML_KEM_512"},
    {"ml-kem-768", WOLFSSL_ML_KEM_768, "ML_KEM_768"},
    {"ml-kem-1024", WOLFSSL_ML_KEM_1024, "ML_KEM_1024"},
    {"x25519-ml-kem-768", WOLFSSL_X25519MLKEM768, "X25519MLKEM768"},
};

static const numbered signatures[] = {
    /* The identifier names no curve. It means P-256 because the build has no other. */
    {"ecdsa-p256", WC_NID_X9_62_id_ecPublicKey},
#ifdef HAVE_ED25519
    {"ed25519", WC_NID_ED25519},
#endif
    {"ml-dsa-44", CTC_ML_DSA_44},
    {"ml-dsa-65", CTC_ML_DSA_65},
    {"ml-dsa-87", CTC_ML_DSA_87},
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
