#ifndef STANDIN_ZEPHYR_SETTINGS_SETTINGS_H
#define STANDIN_ZEPHYR_SETTINGS_SETTINGS_H

int settings_subsys_init(void);
int settings_storage_get(void **storage);

#endif
