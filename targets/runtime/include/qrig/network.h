/* The Wi-Fi or wired link of a board that has one. */
#ifndef QRIG_NETWORK_H
#define QRIG_NETWORK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { QR_SSID_MAX = 32, QR_PASSWORD_MAX = 64 };

typedef struct {
    uint8_t ssid[QR_SSID_MAX];
    size_t ssid_length; /* zero for a wired link, which only waits for an address */
    uint8_t password[QR_PASSWORD_MAX];
    size_t password_length; /* zero for an open network */
    bool power_save;
    uint32_t timeout_ms;
} qr_network;

/* Why a join failed. New causes go at the end. */
enum {
    QR_JOIN_FAILED = 1,
    QR_JOIN_WRONG_PASSWORD,
    QR_JOIN_NOT_FOUND,
    QR_JOIN_TIMED_OUT,
    QR_JOIN_NO_ADDRESS,
    QR_JOIN_NO_IPV6_ADDRESS,
};

typedef struct {
    bool up; /* joined, and with an address; the next five fields mean nothing otherwise */
    uint8_t address[4];
    bool has_radio; /* the next three fields mean nothing otherwise */
    int rssi_dbm;
    unsigned channel;
    bool power_save; /* as the driver reports it, not as it was asked for */
    unsigned joins;  /* since boot */
} qr_link;

#endif
