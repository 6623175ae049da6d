#include "ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wolfssl/wolfcrypt/settings.h>
#include <wolfssl/wolfcrypt/sha512.h>

#include "health.h"

/* A claim waits for the disk, and what is left of one is lost when the process ends. */
enum { CLAIM_BYTES = 64 * QR_CHUNK_BYTES, NAME_BYTES = 16 };
/* Of one length, so that a single small write replaces it. */
#define RECORD_START "qrig-used 1 "
#define RECORD_FORMAT RECORD_START "%019" PRId64 "\n"
enum { RECORD_BYTES = sizeof RECORD_START + 19 };

struct qr_ledger {
    int descriptor;
    const char *path;
    /* A file is known by its start, so that a copy or a new name does not make it new. The start-up
     * test throws those bytes away, so their digest tells nothing of any that are served. */
    uint8_t start[QR_CHUNK_BYTES];
    char name[2 * NAME_BYTES + 1]; /* empty until the start has been read */
    off_t next, end;               /* of what this reader has claimed */
};

static char folder[PATH_MAX];

static void find_folder(void)
{
    const char *state = secure_getenv("XDG_STATE_HOME"), *home = secure_getenv("HOME");
    struct passwd entry, *user = NULL;
    char strings[4096];

    if (state != NULL && state[0] == '/') {
        snprintf(folder, sizeof folder, "%s/qrig/used", state);
        return;
    }
    if (home == NULL || home[0] != '/') {
        getpwuid_r(geteuid(), &entry, strings, sizeof strings, &user);
        home = user != NULL ? user->pw_dir : "/nonexistent";
    }
    snprintf(folder, sizeof folder, "%s/.local/state/qrig/used", home);
}

/* Makes it if need be. Returns its descriptor, or -1. */
static int open_folder(void)
{
    char path[sizeof folder] = "";

    for (size_t i = 0; folder[i] != '\0'; i++) {
        path[i] = folder[i];
        if ((folder[i + 1] == '/' || folder[i + 1] == '\0') && mkdir(path, 0700) != 0 &&
            errno != EEXIST) {
            return -1;
        }
    }
    return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

qr_ledger *qr_ledger_new(int descriptor, const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    qr_ledger *ledger = calloc(1, sizeof *ledger);

    /* A forked worker may lose its environment, and must not start a second record. */
    pthread_once(&once, find_folder);
    if (ledger != NULL) {
        ledger->descriptor = descriptor;
        ledger->path = path;
    }
    return ledger;
}

void qr_ledger_free(qr_ledger *ledger)
{
    free(ledger);
}

static void name_by_start(qr_ledger *ledger)
{
    uint8_t digest[WC_SHA512_DIGEST_SIZE];
    wc_Sha512 state;

    /* Only a bad argument fails these. */
    if (wc_InitSha512(&state) != 0 ||
        wc_Sha512Update(&state, ledger->start, sizeof ledger->start) != 0 ||
        wc_Sha512Final(&state, digest) != 0) {
        abort();
    }
    wc_Sha512Free(&state);
    for (size_t i = 0; i < NAME_BYTES; i++) {
        snprintf(ledger->name + 2 * i, 3, "%02x", digest[i]);
    }
}

static ssize_t cannot_record(char error[QR_MESSAGE_MAX])
{
    snprintf(error, QR_MESSAGE_MAX,
             "cannot record which bytes are used, in %.110s: %m. Set XDG_STATE_HOME to a lasting "
             "folder that this user can write to",
             folder);
    return QR_RAW_FAILED;
}

/* For a read of the file that gave too little. */
static ssize_t cannot_read(const qr_ledger *ledger, ssize_t count, char error[QR_MESSAGE_MAX])
{
    if (count < 0) {
        snprintf(error, QR_MESSAGE_MAX, "cannot read %.180s: %m", ledger->path);
        return QR_RAW_FAILED;
    }
    snprintf(error, QR_MESSAGE_MAX, "%.180s has ended: each of its bytes is used only once",
             ledger->path);
    return QR_RAW_ENDED;
}

/* The record is locked. An empty one is new. */
static ssize_t advance(qr_ledger *ledger, int record, int directory, char error[QR_MESSAGE_MAX])
{
    char text[RECORD_BYTES + 2] = "", proper[sizeof text];
    ssize_t length = pread(record, text, sizeof text - 1, 0);

    if (length < 0) {
        return cannot_record(error);
    }
    int64_t used = strtoll(text + strlen(RECORD_START), NULL, 10);
    snprintf(proper, sizeof proper, RECORD_FORMAT, used);
    if (length > 0 && (used < 0 || strcmp(text, proper) != 0)) {
        snprintf(error, QR_MESSAGE_MAX,
                 "the record of used bytes, %.110s/%s, is damaged or from a newer qrig. Give a "
                 "file of new bytes",
                 folder, ledger->name);
        return QR_RAW_FAILED;
    }
    off_t size = lseek(ledger->descriptor, 0, SEEK_END);
    if (size <= used) {
        return cannot_read(ledger, size < 0 ? -1 : 0, error);
    }
    int64_t end = size - used < CLAIM_BYTES ? size : used + CLAIM_BYTES;
    snprintf(text, sizeof text, RECORD_FORMAT, end);
    if (pwrite(record, text, RECORD_BYTES, 0) != RECORD_BYTES || fdatasync(record) != 0 ||
        (length == 0 && fsync(directory) != 0)) {
        return cannot_record(error);
    }
    ledger->next = (off_t)used;
    ledger->end = (off_t)end;
    return (ssize_t)(end - used);
}

/* Bytes count as used before they are read. Zero while another process is claiming. */
static ssize_t claim(qr_ledger *ledger, char error[QR_MESSAGE_MAX])
{
    int directory = open_folder();
    int record =
        directory < 0 ? -1 : openat(directory, ledger->name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    ssize_t result = 0;

    if (record >= 0 && flock(record, LOCK_EX | LOCK_NB) == 0) {
        result = advance(ledger, record, directory, error);
        /* Closing would not do it if the program has forked meanwhile. */
        flock(record, LOCK_UN);
    } else if (errno != EWOULDBLOCK) {
        result = cannot_record(error);
    }
    if (record >= 0) {
        close(record);
    }
    if (directory >= 0) {
        close(directory);
    }
    return result;
}

ssize_t qr_ledger_read(qr_ledger *ledger, uint8_t *out, size_t length, char error[QR_MESSAGE_MAX])
{
    uint8_t start[sizeof ledger->start];
    ssize_t count;

    if (ledger->name[0] == '\0') {
        if ((count = pread(ledger->descriptor, ledger->start, sizeof start, 0)) != sizeof start) {
            return cannot_read(ledger, count, error);
        }
        name_by_start(ledger);
    }
    if (ledger->next == ledger->end && (count = claim(ledger, error)) <= 0) {
        return count;
    }
    size_t left = (size_t)(ledger->end - ledger->next);
    count = pread(ledger->descriptor, out, length < left ? length : left, ledger->next);
    if (count <= 0) {
        return cannot_read(ledger, count, error);
    }
    /* A file that was written anew has another record, which knows nothing of this claim. */
    if (pread(ledger->descriptor, start, sizeof start, 0) != sizeof start ||
        memcmp(start, ledger->start, sizeof start) != 0) {
        snprintf(error, QR_MESSAGE_MAX, "%.180s is being written anew", ledger->path);
        return QR_RAW_ENDED;
    }
    ledger->next += count;
    return count;
}
