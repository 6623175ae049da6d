#ifndef STANDIN_ZEPHYR_NET_WIFI_MGMT_H
#define STANDIN_ZEPHYR_NET_WIFI_MGMT_H

#include <zephyr/net/net_mgmt.h>

enum { NET_REQUEST_WIFI_CONNECT, NET_REQUEST_WIFI_DISCONNECT, NET_REQUEST_WIFI_IFACE_STATUS };

#define NET_EVENT_WIFI_CONNECT_RESULT STANDIN_EVENT(1, 0)
#define NET_EVENT_WIFI_DISCONNECT_RESULT STANDIN_EVENT(1, 1)

#define WIFI_CHANNEL_ANY 255

enum wifi_security_type { WIFI_SECURITY_TYPE_NONE, WIFI_SECURITY_TYPE_PSK };
enum wifi_mfp_options { WIFI_MFP_DISABLE, WIFI_MFP_OPTIONAL };
enum wifi_frequency_bands { WIFI_FREQ_BAND_2_4_GHZ };
enum wifi_iface_state { WIFI_STATE_DISCONNECTED, WIFI_STATE_SCANNING, WIFI_STATE_COMPLETED };

struct wifi_connect_req_params {
    const uint8_t *ssid;
    uint8_t ssid_length;
    const uint8_t *psk;
    uint8_t psk_length;
    uint8_t band;
    uint8_t channel;
    enum wifi_security_type security;
    enum wifi_mfp_options mfp;
};

struct wifi_status {
    int status;
};

struct wifi_iface_status {
    int state;
    unsigned int channel;
    int rssi;
};

#endif
