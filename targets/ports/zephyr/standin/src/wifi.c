/* One access point, the esp32 driver's way of reporting on it, and DHCP. */
#include <errno.h>
#include <esp_wifi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <zephyr/kernel.h>
#include <zephyr/net/net_event.h>
#include <zephyr/net/net_if.h>
#include <zephyr/net/wifi_mgmt.h>
#include <zephyr/random/random.h>

/* This needs net_if.h before it. */
#include <zephyr/net/dhcpv4.h>

#include "standin.h"

enum { AIR_TIME_MS = 10, CHANNEL = 6, RSSI_DBM = -52 };

typedef enum { ACCEPTED, REFUSED, LEASED, PARTED } happening;

struct net_if {
    _Atomic int state;
    _Atomic bool wants_lease, has_lease;
    struct in_addr address;
};

K_MSGQ_DEFINE(standin_air, sizeof(happening), 16, 4);
static struct net_if station = {.address = {{127, 0, 0, 1}}};
static struct net_mgmt_event_callback *_Atomic callbacks;
static _Atomic wifi_ps_type_t power_save = WIFI_PS_MIN_MODEM;

static void soon(happening what)
{
    k_msgq_put(&standin_air, &what, K_NO_WAIT);
}

static void notify(uint64_t event, int status)
{
    struct wifi_status info = {status};

    for (struct net_mgmt_event_callback *each = callbacks; each; each = each->standin_next) {
        if (each->event_mask >> 32 == event >> 32 && (uint32_t)(each->event_mask & event) != 0) {
            each->info = event == NET_EVENT_IPV4_DHCP_BOUND ? NULL : &info;
            each->handler(each, event, &station);
        }
    }
}

static void report_happenings(void *unused1, void *unused2, void *unused3)
{
    happening what;
    (void)unused1;
    (void)unused2;
    (void)unused3;

    while (k_msgq_get(&standin_air, &what, K_FOREVER) == 0) {
        k_msleep(AIR_TIME_MS);
        int before = station.state;
        if (what == ACCEPTED) {
            station.state = WIFI_STATE_COMPLETED;
#ifdef CONFIG_ESP32_WIFI_STA_AUTO_DHCPV4
            net_dhcpv4_restart(&station);
#else
            notify(NET_EVENT_WIFI_CONNECT_RESULT, 0);
#endif
        } else if (what == LEASED && before == WIFI_STATE_COMPLETED && station.wants_lease) {
            station.has_lease = true;
            notify(NET_EVENT_IPV4_DHCP_BOUND, 0);
#ifdef CONFIG_ESP32_WIFI_STA_AUTO_DHCPV4
            notify(NET_EVENT_WIFI_CONNECT_RESULT, 0);
#endif
        } else if (what != LEASED && before != WIFI_STATE_DISCONNECTED) {
            /* The driver gives no reason for a refusal. */
            station.state = WIFI_STATE_DISCONNECTED;
            notify(NET_EVENT_WIFI_DISCONNECT_RESULT, before == WIFI_STATE_COMPLETED ? 0 : -1);
        }
    }
}

static void drop_link_on_signal(void *unused1, void *unused2, void *unused3)
{
    sigset_t signals;
    int received;
    (void)unused1;
    (void)unused2;
    (void)unused3;

    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    while (sigwait(&signals, &received) == 0) {
        station.has_lease = false;
        soon(PARTED);
    }
}

K_THREAD_DEFINE(driver, 0, report_happenings, NULL, NULL, NULL, 0, 0, 0);
K_THREAD_DEFINE(interference, 0, drop_link_on_signal, NULL, NULL, NULL, 0, 0, 0);

static bool matches(const char *variable, const uint8_t *given, size_t length)
{
    const char *expected = getenv(variable);

    return expected == NULL || (strlen(expected) == length && !memcmp(expected, given, length));
}

static int start_connecting(const struct wifi_connect_req_params *params)
{
    bool secured = params->security == WIFI_SECURITY_TYPE_PSK;

    if (params->ssid_length == 0 || params->ssid_length > 32 ||
        (secured && (params->psk_length < 8 || params->psk_length > 64))) {
        return -EINVAL;
    }
    if (station.state != WIFI_STATE_DISCONNECTED) {
        notify(NET_EVENT_WIFI_CONNECT_RESULT, -1);
        return -EALREADY;
    }
    station.state = WIFI_STATE_SCANNING;
    standin_start_radio();
    bool known = matches("QRIG_STANDIN_SSID", params->ssid, params->ssid_length) &&
                 matches("QRIG_STANDIN_PASSWORD", params->psk, secured ? params->psk_length : 0);
    soon(known ? ACCEPTED : REFUSED);
    return 0;
}

int net_mgmt(uint64_t mgmt_request, struct net_if *iface, void *data, size_t len)
{
    if (mgmt_request == NET_REQUEST_WIFI_CONNECT && len == sizeof(struct wifi_connect_req_params)) {
        return start_connecting(data);
    }
    if (mgmt_request == NET_REQUEST_WIFI_IFACE_STATUS && len == sizeof(struct wifi_iface_status)) {
        *(struct wifi_iface_status *)data =
            (struct wifi_iface_status){.state = iface->state, .channel = CHANNEL, .rssi = RSSI_DBM};
        return 0;
    }
    if (mgmt_request == NET_REQUEST_WIFI_DISCONNECT) {
        soon(PARTED);
        return 0;
    }
    return -EINVAL;
}

void net_mgmt_init_event_callback(struct net_mgmt_event_callback *cb,
                                  net_mgmt_event_handler_t handler, uint64_t mgmt_event_mask)
{
    *cb = (struct net_mgmt_event_callback){.handler = handler, .event_mask = mgmt_event_mask};
}

void net_mgmt_add_event_callback(struct net_mgmt_event_callback *cb)
{
    cb->standin_next = callbacks;
    callbacks = cb;
}

void net_dhcpv4_stop(struct net_if *iface)
{
    iface->wants_lease = iface->has_lease = false;
}

void net_dhcpv4_restart(struct net_if *iface)
{
    /* Zephyr draws the transaction's id from the entropy device. */
    (void)sys_rand32_get();
    iface->has_lease = false;
    iface->wants_lease = true;
    if (standin_setting("QRIG_STANDIN_DHCP", 1) != 0) {
        soon(LEASED);
    }
}

struct net_if *net_if_get_first_wifi(void)
{
    return &station;
}

struct in_addr *net_if_ipv4_get_global_addr(struct net_if *iface, enum net_addr_state addr_state)
{
    return iface->has_lease && addr_state == NET_ADDR_PREFERRED ? &iface->address : NULL;
}

bool standin_link_is_up(void)
{
    return station.state == WIFI_STATE_COMPLETED && station.has_lease;
}

esp_err_t esp_wifi_set_ps(wifi_ps_type_t type)
{
    const char *fault = getenv("QRIG_STANDIN_POWER_SAVE");

    if (fault == NULL || strcmp(fault, "stuck") != 0) {
        power_save = type;
    }
    return ESP_OK;
}

esp_err_t esp_wifi_get_ps(wifi_ps_type_t *type)
{
    *type = power_save;
    return ESP_OK;
}
