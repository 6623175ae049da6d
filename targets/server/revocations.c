#include "revocations.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/coding.h>
#include <wolfssl/wolfcrypt/sha256.h>

enum { DIGEST_BYTES = WC_SHA256_DIGEST_SIZE, DIGITS = 2 * DIGEST_BYTES };

typedef struct {
    uint8_t (*digests)[DIGEST_BYTES]; /* sorted */
    size_t count;
} list;

static const char *list_path;
static struct stat last_read;
static list revoked;
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

static void digest(qr_der one, qr_der other, uint8_t *out)
{
    wc_Sha256 hash;

    wc_InitSha256(&hash);
    wc_Sha256Update(&hash, one.bytes, (word32)one.length);
    wc_Sha256Update(&hash, other.bytes, (word32)other.length);
    wc_Sha256Final(&hash, out);
    wc_Sha256Free(&hash);
}

qr_marks qr_marks_of(qr_der certificate)
{
    qr_certificate_fields fields = qr_der_certificate(certificate);
    qr_der nothing = {certificate.bytes, 0};
    qr_marks marks;

    digest(fields.key, nothing, marks.digests[0]);
    digest(fields.issuer, fields.serial, marks.digests[1]);
    digest(fields.issuer, nothing, marks.digests[2]);
    return marks;
}

static int by_digest(const void *one, const void *other)
{
    return memcmp(one, other, DIGEST_BYTES);
}

bool qr_is_revoked(const qr_marks *marks)
{
    bool found = false;

    pthread_rwlock_rdlock(&lock);
    for (size_t i = 0; revoked.count != 0 && i < sizeof marks->digests / DIGEST_BYTES; i++) {
        found |= bsearch(marks->digests[i], revoked.digests, revoked.count, DIGEST_BYTES,
                         by_digest) != NULL;
    }
    pthread_rwlock_unlock(&lock);
    return found;
}

static bool read_list(FILE *file, size_t most, list *into)
{
    char *line = NULL;
    size_t room;
    bool ok = (into->digests = calloc(most + 1, DIGEST_BYTES)) != NULL;

    while (ok && getline(&line, &room, file) >= 0) {
        ok = line[strspn(line, " \t\r\n")] == '\0' ||
             (strlen(line) >= DIGITS && into->count < most &&
              Base16_Decode((byte *)line, DIGITS, into->digests[into->count++],
                            &(word32){DIGEST_BYTES}) == 0);
    }
    free(line);
    return ok && !ferror(file);
}

static bool load(void)
{
    FILE *file = fopen(list_path, "r");
    list fresh = {0};
    bool ok = file != NULL && fstat(fileno(file), &last_read) == 0 &&
              read_list(file, (size_t)last_read.st_size / DIGITS, &fresh);

    if (ok) {
        qsort(fresh.digests, fresh.count, DIGEST_BYTES, by_digest);
        pthread_rwlock_wrlock(&lock);
        list old = revoked;
        revoked = fresh;
        pthread_rwlock_unlock(&lock);
        fresh = old;
    } else {
        fprintf(stderr, "cannot read the revoked certificates in %s: %s\n", list_path,
                file == NULL ? strerror(errno) : "a line does not start with a digest");
    }
    free(fresh.digests);
    if (file != NULL) {
        fclose(file);
    }
    return ok;
}

bool qr_revocations_open(const char *path)
{
    list_path = path;
    return path == NULL || (stat(path, &last_read) != 0 && errno == ENOENT) || load();
}

bool qr_revocations_refresh(void)
{
    struct stat now;

    if (list_path == NULL || stat(list_path, &now) != 0 ||
        (now.st_ino == last_read.st_ino &&
         memcmp(&now.st_ctim, &last_read.st_ctim, sizeof now.st_ctim) == 0)) {
        return false;
    }
    last_read = now;
    return load();
}

void qr_revocations_close(void)
{
    free(revoked.digests);
}
