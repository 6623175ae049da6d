/* What the Zephyr module adds to the runtime's interface. */
#ifndef QRIG_ZEPHYR_H
#define QRIG_ZEPHYR_H

#include <zephyr/device.h>

#include "qrig/network.h"
#include "qrig/status.h"

/* Mixes data into the pool, and credits at most `entropy_bits`, 8 a byte, and 256 in all.
 * -EINVAL without data, -ENODEV unless the device is ready, and -ENOTSUP for any device but the
 * pool or from an interrupt. */
int entropy_add_entropy(const struct device *dev, const uint8_t *data, uint16_t len,
                        uint16_t entropy_bits);

/* With CONFIG_QRIG_WIFI. Waits for an address on an open or WPA2 network. Whatever it returns, a
 * thread goes on joining that network, and rejoins it when the link drops. Failure is QR_NO_WIFI
 * with a QR_JOIN_* detail, or QR_BAD_ARGUMENT. */
QR_MUST_CHECK qr_status qr_wifi_join(const qr_network *network, int *detail);
void qr_wifi_read_link(qr_link *link);

/* With CONFIG_QRIG_WIRED. Waits for DHCP to give the default interface an address. `network` has a
 * timeout and no name. Failure is QR_NO_WIFI with QR_JOIN_NO_ADDRESS, or QR_BAD_ARGUMENT. */
QR_MUST_CHECK qr_status qr_wired_join(const qr_network *network, int *detail);
void qr_wired_read_link(qr_link *link);

/* Once an ESP32 has started, its generator earns credit only while the radio is on. qr_wifi_join
 * sees to this; an application that runs the radio itself calls it. */
void qr_entropy_note_radio(bool is_on);

#endif
