/* The token's records, in the NVS that Zephyr's settings mount.
 *
 * They are numbered entries, not named settings. settings_load_one reports an entry that it cannot
 * read as absent, and deletes it, which would turn a flash error into a blank token. */
#include <errno.h>
#include <string.h>
#include <zephyr/fs/nvs.h>
#include <zephyr/settings/settings.h>

#include "qrig/port.h"

/* A stored format. Named settings take the numbers from 0x8000 up. */
static const struct {
    const char *name;
    uint16_t first_id;
} stores[] = {{"token", 0x0100}, {"bench", 0x0200}};

enum { STORES = sizeof stores / sizeof *stores };
/* Each entry has a header of 8 bytes, and NVS keeps three more in each sector. */
enum { ENTRY_BYTES = QR_STORAGE_RECORD_BYTES + 8, RESERVED_BYTES = 3 * 8 };

static struct nvs_fs *flash;
static uint16_t first_id;

/* The settings take fewer sectors than they were asked to, silently, if the partition is small. */
static bool has_room(const struct nvs_fs *fs)
{
    /* One sector stays empty for garbage collection, and no entry spans two. */
    int entries = (fs->sector_count - 1) * (((int)fs->sector_size - RESERVED_BYTES) / ENTRY_BYTES);

    /* A change is written before what it replaces is dropped. */
    return entries > STORES * QR_STORAGE_RECORDS;
}

int qr_port_storage_open(const char *name)
{
    void *mounted = NULL;
    size_t store = 0;

    flash = NULL;
    while (store < STORES && strcmp(name, stores[store].name) != 0) {
        store++;
    }
    if (store == STORES || settings_subsys_init() != 0 || settings_storage_get(&mounted) != 0 ||
        mounted == NULL || !has_room(mounted)) {
        return QR_PORT_FAILED;
    }
    flash = mounted;
    first_id = stores[store].first_id;
    return 0;
}

int qr_port_storage_read(unsigned record, uint8_t out[QR_STORAGE_RECORD_BYTES])
{
    if (flash == NULL || record >= QR_STORAGE_RECORDS) {
        return QR_PORT_FAILED;
    }
    ssize_t length = nvs_read(flash, (uint16_t)(first_id + record), out, QR_STORAGE_RECORD_BYTES);
    if (length == -ENOENT) {
        return 0;
    }
    return length > 0 && length <= QR_STORAGE_RECORD_BYTES ? (int)length : QR_PORT_FAILED;
}

/* An entry counts once its header is in flash, which NVS writes last and before it returns. */
bool qr_port_storage_write(unsigned record, const uint8_t *data, size_t length)
{
    return flash != NULL && record < QR_STORAGE_RECORDS && length <= QR_STORAGE_RECORD_BYTES &&
           nvs_write(flash, (uint16_t)(first_id + record), data, length) >= 0;
}
