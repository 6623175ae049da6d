/* What the harness's own library cannot do with keys. Input and output are raw bytes, on the
 * standard streams.
 *
 *   qrig-keys new NAME      Gives a private key and then its public key.
 *   qrig-keys sign NAME     Takes what `new` gave and then a message, and gives a signature.
 *   qrig-keys expand NAME   Takes an ML-DSA seed, and gives the private key that it stands for.
 *
 * The harness knows no private key's length, so `new` starts with it, in two bytes. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/falcon.h>
#include <wolfssl/wolfcrypt/wc_mldsa.h>
#include <wolfssl/wolfcrypt/wc_slhdsa.h>

enum { MOST_BYTES = 65536, PREFIX_BYTES = 2 };

static byte in[MOST_BYTES], out[MOST_BYTES];
static word32 in_length, out_length = MOST_BYTES;
static WC_RNG rng;

static bool join_keys(word32 private_length, word32 public_length)
{
    out[0] = (byte)(private_length >> 8);
    out[1] = (byte)private_length;
    out_length = PREFIX_BYTES + private_length + public_length;
    return true;
}

static bool falcon(const char *name, bool signs)
{
    static falcon_key key;

    if (wc_falcon_init(&key) != 0 ||
        wc_falcon_set_level(&key, strcmp(name, "falcon-512") == 0 ? 1 : 5) != 0) {
        return false;
    }
    word32 private_length = (word32)wc_falcon_size(&key),
           public_length = (word32)wc_falcon_pub_size(&key);
    word32 start = PREFIX_BYTES + private_length + public_length;
    if (signs) {
        return in_length >= start &&
               wc_falcon_import_private_only(in + PREFIX_BYTES, private_length, &key) == 0 &&
               wc_falcon_sign_msg(in + start, in_length - start, out, &out_length, &key, &rng) == 0;
    }
    return wc_falcon_make_key(&key, &rng) == 0 &&
           wc_falcon_export_private_only(&key, out + PREFIX_BYTES, &private_length) == 0 &&
           wc_falcon_export_public(&key, out + PREFIX_BYTES + private_length, &public_length) ==
               0 &&
           join_keys(private_length, public_length);
}

static bool slh_dsa(const char *name, bool signs)
{
    static SlhDsaKey key;
    const char *size = strrchr(name, '-') + 1;
    /* wolfSSL numbers each hash's sets by size, with the small one before the fast one. */
    int set = (strstr(name, "sha2") != NULL ? SLHDSA_SHA2_128S : SLHDSA_SHAKE128S) +
              (atoi(size) - 128) / 64 * 2 + (strchr(size, 'f') != NULL);

    if (wc_SlhDsaKey_Init(&key, (enum SlhDsaParam)set, NULL, INVALID_DEVID) != 0) {
        return false;
    }
    word32 private_length = (word32)wc_SlhDsaKey_PrivateSize(&key),
           public_length = (word32)wc_SlhDsaKey_PublicSize(&key);
    word32 start = PREFIX_BYTES + private_length + public_length;
    if (signs) {
        return in_length >= start &&
               wc_SlhDsaKey_ImportPrivate(&key, in + PREFIX_BYTES, private_length) == 0 &&
               wc_SlhDsaKey_Sign(&key, NULL, 0, in + start, in_length - start, out, &out_length,
                                 &rng) == 0;
    }
    return wc_SlhDsaKey_MakeKey(&key, &rng) == 0 &&
           wc_SlhDsaKey_ExportPrivate(&key, out + PREFIX_BYTES, &private_length) == 0 &&
           wc_SlhDsaKey_ExportPublic(&key, out + PREFIX_BYTES + private_length, &public_length) ==
               0 &&
           join_keys(private_length, public_length);
}

static bool expand(const char *name)
{
    static wc_MlDsaKey key;
    byte level = strcmp(name, "ml-dsa-44") == 0   ? WC_ML_DSA_44
                 : strcmp(name, "ml-dsa-65") == 0 ? WC_ML_DSA_65
                                                  : WC_ML_DSA_87;

    return in_length == MLDSA_SEED_SZ && wc_MlDsaKey_Init(&key, NULL, INVALID_DEVID) == 0 &&
           wc_MlDsaKey_SetParams(&key, level) == 0 && wc_MlDsaKey_MakeKeyFromSeed(&key, in) == 0 &&
           wc_MlDsaKey_ExportPrivRaw(&key, out, &out_length) == 0;
}

static bool run(const char *verb, const char *name)
{
    bool signs = strcmp(verb, "sign") == 0;

    if (strcmp(verb, "expand") == 0) {
        return expand(name);
    }
    return strncmp(name, "slh-dsa-", strlen("slh-dsa-")) == 0 ? slh_dsa(name, signs)
                                                              : falcon(name, signs);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: qrig-keys new|sign|expand NAME\n", stderr);
        return 2;
    }
    in_length = (word32)fread(in, 1, sizeof in, stdin);
    return wolfCrypt_Init() != 0 || wc_InitRng(&rng) != 0 || !run(argv[1], argv[2]) ||
           fwrite(out, 1, out_length, stdout) != out_length || fflush(stdout) != 0;
}
