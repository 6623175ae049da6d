#ifndef STANDIN_ZEPHYR_FS_NVS_H
#define STANDIN_ZEPHYR_FS_NVS_H

#include <stdint.h>
#include <sys/types.h>

struct nvs_fs {
    uint32_t sector_size;
    uint16_t sector_count;
};

ssize_t nvs_read(struct nvs_fs *fs, uint16_t id, void *data, size_t len);
ssize_t nvs_write(struct nvs_fs *fs, uint16_t id, const void *data, size_t len);

#endif
