/* The records in one file, which each write replaces whole. docs/token.md has its format. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "qrig/port.h"

#define MAGIC "qrig token storage"
enum { FORMAT = 1 };

static char path[PATH_MAX - sizeof ".partial"];
static int lock = -1;
static struct {
    size_t length;
    uint8_t data[QR_STORAGE_RECORD_BYTES];
} records[QR_STORAGE_RECORDS];

static int open_beside(const char *suffix, int flags)
{
    char name[PATH_MAX];

    snprintf(name, sizeof name, "%s%s", path, suffix);
    return open(name, flags | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static int load(FILE *file)
{
    char magic[sizeof MAGIC];

    if (fread(magic, sizeof magic, 1, file) != 1 || memcmp(magic, MAGIC, sizeof magic) != 0) {
        return QR_PORT_FAILED;
    }
    int format = getc(file);
    if (format != FORMAT) {
        return format > FORMAT ? QR_PORT_TOO_NEW : QR_PORT_FAILED;
    }
    for (unsigned i = 0; i < QR_STORAGE_RECORDS; i++) {
        int high = getc(file), low = getc(file);
        size_t length = records[i].length = (size_t)(high & 0xff) << 8 | (size_t)(low & 0xff);
        if (low == EOF || length > QR_STORAGE_RECORD_BYTES ||
            fread(records[i].data, 1, length, file) != length) {
            return QR_PORT_FAILED;
        }
    }
    return getc(file) == EOF ? 0 : QR_PORT_FAILED;
}

static int open_store(void)
{
    /* A second agent would have a retry counter of its own. */
    if ((lock = open_beside(".lock", O_RDWR)) < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0) {
        return QR_PORT_FAILED;
    }
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        return errno == ENOENT ? 0 : QR_PORT_FAILED;
    }
    int result = load(file);
    fclose(file);
    return result;
}

static void close_store(void)
{
    if (lock >= 0) {
        close(lock);
    }
    lock = -1;
    memset(records, 0, sizeof records);
}

int qr_port_storage_open(const char *name)
{
    close_store();
    int result =
        snprintf(path, sizeof path, "%s", name) < (int)sizeof path ? open_store() : QR_PORT_FAILED;
    if (result != 0) {
        close_store();
    }
    return result;
}

int qr_port_storage_read(unsigned record, uint8_t out[QR_STORAGE_RECORD_BYTES])
{
    if (lock < 0 || record >= QR_STORAGE_RECORDS) {
        return QR_PORT_FAILED;
    }
    memcpy(out, records[record].data, records[record].length);
    return (int)records[record].length;
}

static bool save_partial(unsigned changed, const uint8_t *data, size_t length)
{
    FILE *file = fdopen(open_beside(".partial", O_WRONLY | O_TRUNC), "wb");

    if (file == NULL) {
        return false;
    }
    fwrite(MAGIC, sizeof MAGIC, 1, file);
    putc(FORMAT, file);
    for (unsigned i = 0; i < QR_STORAGE_RECORDS; i++) {
        size_t size = i == changed ? length : records[i].length;
        putc((int)(size >> 8), file);
        putc((int)(size & 0xff), file);
        if (size > 0) {
            fwrite(i == changed ? data : records[i].data, size, 1, file);
        }
    }
    bool is_saved = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
    return fclose(file) == 0 && is_saved;
}

static bool sync_folder(void)
{
    char copy[sizeof path];
    int folder = open(dirname(strcpy(copy, path)), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (folder < 0) {
        return false;
    }
    bool is_synced = fsync(folder) == 0;
    close(folder);
    return is_synced;
}

bool qr_port_storage_write(unsigned record, const uint8_t *data, size_t length)
{
    char partial[PATH_MAX];

    snprintf(partial, sizeof partial, "%s.partial", path);
    if (lock < 0 || record >= QR_STORAGE_RECORDS || length > QR_STORAGE_RECORD_BYTES ||
        !save_partial(record, data, length) || rename(partial, path) != 0) {
        return false;
    }
    records[record].length = length;
    if (length > 0) {
        memcpy(records[record].data, data, length);
    }
    return sync_folder();
}
