#ifndef STANDIN_ZEPHYR_DEVICE_H
#define STANDIN_ZEPHYR_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <zephyr/init.h>

struct device {
    const void *api;
    int (*standin_init)(const struct device *dev);
    bool *standin_ready;
};

#include <devicetree_generated.h>

#define DT_CHOSEN(prop) DT_CHOSEN_##prop
#define DT_NODELABEL(label) DT_N_NODELABEL_##label
#define DT_DRV_INST(inst) STANDIN_PASTE(DT_N_INST_##inst##_, DT_DRV_COMPAT)
#define DT_INST_PHANDLE(inst, prop)                                                                \
    STANDIN_PASTE(STANDIN_PASTE(DT_N_, DT_DRV_INST(inst)), _P_##prop)

#define DEVICE_API(kind, name) const struct kind##_driver_api name
#define DEVICE_DT_GET(node_id) (&STANDIN_PASTE(__device_dts_ord_, node_id))
#define DEVICE_DT_GET_OR_NULL DEVICE_DT_GET
#define DEVICE_DT_DEFINE(node_id, init_fn, pm, data, config, init_level, prio, driver_api)         \
    const struct device STANDIN_PASTE(__device_dts_ord_, node_id) = {                              \
        .api = driver_api, .standin_init = init_fn, .standin_ready = &(bool){false}};              \
    STANDIN_INIT(node_id, .level = STANDIN_##init_level, .priority = prio, .ordinal = node_id,     \
                 .device = DEVICE_DT_GET(node_id))
#define DEVICE_DT_INST_DEFINE(inst, ...) DEVICE_DT_DEFINE(DT_DRV_INST(inst), __VA_ARGS__)

bool device_is_ready(const struct device *dev);

#endif
