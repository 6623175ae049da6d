/* The settings' NVS, in the file that QRIG_STANDIN_FLASH names, or else in memory. Each entry has a
 * page of a sparse file to itself, so that killing the program cannot tear a write. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zephyr/fs/nvs.h>
#include <zephyr/kernel.h>
#include <zephyr/settings/settings.h>
#include <zephyr/sys/reboot.h>

#include "standin.h"

enum { SECTOR_BYTES = 4096, LONGEST_ENTRY = SECTOR_BYTES - 4 * 8, PARTITION_SECTORS = 48 };

static struct nvs_fs mounted = {.sector_size = SECTOR_BYTES};
static int file = -1;
/* Not on the stack, which is measured. */
static struct {
    uint16_t length;
    uint8_t data[LONGEST_ENTRY];
} entry;

int settings_subsys_init(void)
{
    const char *path = getenv("QRIG_STANDIN_FLASH");
    int sectors = (int)standin_setting("QRIG_STANDIN_SECTORS", PARTITION_SECTORS);

    mounted.sector_count = (uint16_t)MIN(sectors, CONFIG_SETTINGS_NVS_SECTOR_COUNT);
    if (file < 0) {
        file = path == NULL ? memfd_create("flash", 0) : open(path, O_RDWR | O_CREAT, 0600);
    }
    return file < 0 ? -EIO : 0;
}

int settings_storage_get(void **storage)
{
    *storage = &mounted;
    return file < 0 ? -ENOENT : 0;
}

ssize_t nvs_read(struct nvs_fs *fs, uint16_t id, void *data, size_t len)
{
    static int reads;

    entry.length = 0;
    if (++reads == standin_setting("QRIG_STANDIN_READ_ERROR", 0) ||
        pread(file, &entry, sizeof entry, (off_t)id * fs->sector_size) < 0 ||
        entry.length > LONGEST_ENTRY) {
        return -EIO;
    }
    memcpy(data, entry.data, MIN(len, entry.length));
    return entry.length == 0 ? -ENOENT : entry.length;
}

ssize_t nvs_write(struct nvs_fs *fs, uint16_t id, const void *data, size_t len)
{
    static int writes;

    if (len > LONGEST_ENTRY || (len > 0 && data == NULL)) {
        return -EINVAL;
    }
    if (++writes == standin_setting("QRIG_STANDIN_POWER_CUT", 0)) {
        sys_reboot(SYS_REBOOT_COLD);
    }
    memset(&entry, 0, sizeof entry);
    entry.length = (uint16_t)len;
    if (len > 0) {
        memcpy(entry.data, data, len);
    }
    if (writes == standin_setting("QRIG_STANDIN_WRITE_ERROR", 0) ||
        pwrite(file, &entry, sizeof entry, (off_t)id * fs->sector_size) != sizeof entry) {
        return -EIO;
    }
    return (ssize_t)len;
}
