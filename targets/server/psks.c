#include "psks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wolfssl/internal.h>
#include <wolfssl/wolfcrypt/coding.h>

#include "wipe.h"

typedef struct {
    char identity[MAX_PSK_ID_LEN + 1];
    uint8_t key[MAX_PSK_KEY_LEN];
    word32 length;
} entry;

static entry *entries; /* sorted */
static size_t count;
static _Thread_local const byte *suite_in_question;

/* An entry starts with its identity, so either side may be a name alone. */
static int by_identity(const void *one, const void *other)
{
    return strcmp(one, other);
}

static bool parse(entry *into, char *line)
{
    char *hex = strrchr(line, ':');

    if (hex == NULL || (size_t)(hex - line) >= sizeof into->identity) {
        return false;
    }
    *hex++ = '\0';
    strcpy(into->identity, line);
    into->length = sizeof into->key;
    return Base16_Decode((byte *)hex, (word32)strcspn(hex, "\n"), into->key, &into->length) == 0;
}

bool qr_psks_load(const char *path)
{
    char line[sizeof(entry) + 2 * MAX_PSK_KEY_LEN], buffer[BUFSIZ];
    size_t lines = 0;

    if (path == NULL) {
        return true;
    }
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        fprintf(stderr, "cannot read %s: %m\n", path);
        return false;
    }
    /* The buffer is ours, so that it can be wiped. */
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    while (fgets(line, sizeof line, file) != NULL) {
        lines++;
    }
    rewind(file);
    bool ok = (entries = calloc(lines + 1, sizeof *entries)) != NULL;
    while (ok && count < lines && fgets(line, sizeof line, file) != NULL) {
        ok = parse(&entries[count++], line);
    }
    fclose(file);
    qr_wipe(line, sizeof line);
    qr_wipe(buffer, sizeof buffer);
    if (!ok) {
        fprintf(stderr, "line %zu of %s is not IDENTITY:HEX\n", count, path);
        return false;
    }
    qsort(entries, count, sizeof *entries, by_identity);
    return true;
}

int __real_FindPskSuite(const WOLFSSL *ssl, PreSharedKey *psk, byte *key, word32 *length,
                        const byte *suite, int *found, byte *found_suite);
int __wrap_FindPskSuite(const WOLFSSL *ssl, PreSharedKey *psk, byte *key, word32 *length,
                        const byte *suite, int *found, byte *found_suite);

/* The linker sends the call for a first hello here. A session has no ciphers of its own yet. */
int __wrap_FindPskSuite(const WOLFSSL *ssl, PreSharedKey *psk, byte *key, word32 *length,
                        const byte *suite, int *found, byte *found_suite)
{
    suite_in_question = suite;
    int outcome = __real_FindPskSuite(ssl, psk, key, length, suite, found, found_suite);
    suite_in_question = NULL;
    return outcome;
}

/* wolfSSL ties a key to the one cipher that this names. Ours have the same hash, so a key serves
 * the first that the client has too. */
static unsigned find_key(WOLFSSL *ssl, const char *identity, unsigned char *key, unsigned room,
                         const char **cipher)
{
    const entry *found = bsearch(identity, entries, count, sizeof *entries, by_identity);

    if (found == NULL || found->length > room) {
        return 0;
    }
    const byte *suite = suite_in_question != NULL ? suite_in_question : WOLFSSL_SUITES(ssl)->suites;
    *cipher = GetCipherNameInternal(suite[0], suite[1]);
    if (suite_in_question == NULL) {
        /* From here the handshake proves this key or fails, and it has no certificates. */
        ssl->options.failNoCert = 0;
        wolfSSL_no_ticket_TLSv13(ssl);
    }
    memcpy(key, found->key, found->length);
    return found->length;
}

void qr_psks_accept(WOLFSSL *ssl)
{
    if (count != 0) {
        wolfSSL_set_psk_server_tls13_callback(ssl, find_key);
    }
}

void qr_psks_free(void)
{
    if (entries != NULL) {
        qr_wipe(entries, count * sizeof *entries);
    }
    free(entries);
}
