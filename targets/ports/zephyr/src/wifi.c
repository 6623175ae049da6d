/* Joins a network and stays on it. One thread drives the radio, and sleeps while the link is up. */
#include <string.h>
#include <zephyr/kernel.h>
#include <zephyr/net/net_event.h>
#include <zephyr/net/net_if.h>
#include <zephyr/net/wifi_mgmt.h>

/* dhcpv4.h needs net_if.h before it. */
#include <esp_wifi.h>
#include <zephyr/net/dhcpv4.h>

#include "qrig/entropy.h"
#include "qrig/zephyr.h"

#ifdef CONFIG_ESP32_WIFI_STA_AUTO_DHCPV4
#error "qr_wifi_join runs DHCP itself. Turn CONFIG_ESP32_WIFI_STA_AUTO_DHCPV4 off."
#endif

enum { SHORTEST_PASSWORD = 8, ATTEMPTS_PER_JOIN = 3 };
enum { STEP_MS = 20000, SETTLE_MS = 100, FIRST_PAUSE_MS = 250, LONGEST_PAUSE_MS = 8000 };
/* Between the driver's threads and the application's. */
enum { KEEPER_PRIORITY = 8, KEEPER_STACK_BYTES = 4096 };

typedef enum { ASSOCIATED, ADDRESSED, ENDED } link_event;

K_MSGQ_DEFINE(qr_wifi_events, sizeof(link_event), 8, 4);
static K_SEM_DEFINE(join_requested, 0, 1);

static K_MUTEX_DEFINE(mutex);
static struct {
    qr_network wanted;
    bool superseded; /* the attempt under way is for a network that is no longer wanted */
    bool up;
    unsigned joins;
    unsigned failures; /* since qr_wifi_join was called */
    int cause;         /* what to report if its time ran out now */
} state;

static void post(link_event event)
{
    (void)k_msgq_put(&qr_wifi_events, &event, K_NO_WAIT);
}

static void on_event(struct net_mgmt_event_callback *callback, uint64_t event, struct net_if *iface)
{
    const struct wifi_status *result = callback->info;

    if (iface != net_if_get_first_wifi()) {
        return;
    }
    if (event == NET_EVENT_WIFI_CONNECT_RESULT) {
        post(result->status == 0 ? ASSOCIATED : ENDED);
    } else if (event == NET_EVENT_WIFI_DISCONNECT_RESULT) {
        /* Also a wrong password or an absent network. The driver does not say which. */
        post(ENDED);
    } else if (event == NET_EVENT_IPV4_DHCP_BOUND) {
        post(ADDRESSED);
    }
}

static bool await(link_event awaited, k_timeout_t timeout)
{
    link_event event;

    while (k_msgq_get(&qr_wifi_events, &event, timeout) == 0) {
        if (event == awaited || event == ENDED) {
            return event == awaited;
        }
    }
    return false;
}

/* Zephyr 4.3's driver can neither set power save nor report it, so these go to Espressif's library,
 * which starts with it on. */
static bool power_save_is_on(void)
{
    wifi_ps_type_t mode;

    return esp_wifi_get_ps(&mode) != ESP_OK || mode != WIFI_PS_NONE;
}

static void set_power_save(bool on)
{
    qr_entropy_note_radio(false);
    (void)esp_wifi_set_ps(on ? WIFI_PS_MIN_MODEM : WIFI_PS_NONE);
    qr_entropy_note_radio(state.up && !power_save_is_on());
}

static bool request_connection(struct net_if *iface)
{
    k_mutex_lock(&mutex, K_FOREVER);
    struct wifi_connect_req_params params = {
        .ssid = state.wanted.ssid,
        .ssid_length = (uint8_t)state.wanted.ssid_length,
        .psk = state.wanted.password,
        .psk_length = (uint8_t)state.wanted.password_length,
        .security = state.wanted.password_length ? WIFI_SECURITY_TYPE_PSK : WIFI_SECURITY_TYPE_NONE,
        .band = WIFI_FREQ_BAND_2_4_GHZ,
        .channel = WIFI_CHANNEL_ANY,
        .mfp = WIFI_MFP_OPTIONAL,
    };
    k_msgq_purge(&qr_wifi_events);
    state.superseded = false;
    set_power_save(false);
    int status = net_mgmt(NET_REQUEST_WIFI_CONNECT, iface, &params, sizeof params);
    k_mutex_unlock(&mutex);
    return status == 0;
}

static void note_association(void)
{
    k_mutex_lock(&mutex, K_FOREVER);
    if (!state.superseded) {
        state.cause = QR_JOIN_NO_ADDRESS;
    }
    k_mutex_unlock(&mutex);
}

static void note_address(void)
{
    k_mutex_lock(&mutex, K_FOREVER);
    if (!state.superseded) {
        /* The radio has just carried DHCP. Under power save this is its one chance to add noise. */
        qr_entropy_note_radio(true);
        qr_entropy_top_up();
        state.up = true;
        state.joins++;
        set_power_save(state.wanted.power_save);
    }
    k_mutex_unlock(&mutex);
}

static void note_end(int cause)
{
    k_mutex_lock(&mutex, K_FOREVER);
    qr_entropy_note_radio(false);
    state.up = false;
    if (!state.superseded) {
        state.cause = cause;
        state.failures++;
    }
    k_mutex_unlock(&mutex);
}

/* Joins, and returns once the link has gone again. False if it never came up. */
static bool hold_link(struct net_if *iface)
{
    if (!request_connection(iface) || !await(ASSOCIATED, K_MSEC(STEP_MS))) {
        note_end(QR_JOIN_FAILED);
        return false;
    }
    note_association();
    /* Unlike net_dhcpv4_start, this does not begin with a wait of up to 10 s. */
    net_dhcpv4_restart(iface);
    if (!await(ADDRESSED, K_MSEC(STEP_MS))) {
        note_end(QR_JOIN_NO_ADDRESS);
        return false;
    }
    note_address();
    await(ENDED, K_FOREVER);
    note_end(QR_JOIN_FAILED);
    return true;
}

static void listen_for_events(void)
{
    /* A callback hears one layer of the stack only. */
    static struct net_mgmt_event_callback wifi, dhcp;

    net_mgmt_init_event_callback(&wifi, on_event,
                                 NET_EVENT_WIFI_CONNECT_RESULT | NET_EVENT_WIFI_DISCONNECT_RESULT);
    net_mgmt_init_event_callback(&dhcp, on_event, NET_EVENT_IPV4_DHCP_BOUND);
    net_mgmt_add_event_callback(&wifi);
    net_mgmt_add_event_callback(&dhcp);
}

static void keep_joined(void *unused1, void *unused2, void *unused3)
{
    struct net_if *iface = net_if_get_first_wifi();
    int pause_ms = FIRST_PAUSE_MS;
    (void)unused1;
    (void)unused2;
    (void)unused3;

    k_sem_take(&join_requested, K_FOREVER);
    listen_for_events();
    for (;;) {
        if (hold_link(iface)) {
            pause_ms = FIRST_PAUSE_MS;
        }
        net_dhcpv4_stop(iface);
        (void)net_mgmt(NET_REQUEST_WIFI_DISCONNECT, iface, NULL, 0);
        /* That request's own event must arrive before the next attempt clears the queue. */
        k_msleep(SETTLE_MS);
        bool requested = k_sem_take(&join_requested, K_MSEC(pause_ms)) == 0;
        pause_ms = requested ? FIRST_PAUSE_MS : MIN(2 * pause_ms, LONGEST_PAUSE_MS);
    }
}

K_THREAD_DEFINE(qr_wifi_keeper, KEEPER_STACK_BYTES, keep_joined, NULL, NULL, NULL, KEEPER_PRIORITY,
                0, 0);

static bool is_wanted(const qr_network *network)
{
    const qr_network *wanted = &state.wanted;

    return network->ssid_length == wanted->ssid_length &&
           network->password_length == wanted->password_length &&
           memcmp(network->ssid, wanted->ssid, wanted->ssid_length) == 0 &&
           memcmp(network->password, wanted->password, wanted->password_length) == 0;
}

static void want(const qr_network *network)
{
    if (!is_wanted(network)) {
        state.superseded = true;
        state.up = false;
        state.cause = QR_JOIN_TIMED_OUT;
        post(ENDED);
    }
    state.wanted = *network;
    state.failures = 0;
    if (state.up) {
        set_power_save(network->power_save);
    } else {
        k_sem_give(&join_requested);
    }
}

qr_status qr_wifi_join(const qr_network *network, int *detail)
{
    int64_t deadline = k_uptime_get() + network->timeout_ms;

    *detail = 0;
    if (network->ssid_length == 0 || network->ssid_length > QR_SSID_MAX ||
        network->password_length > QR_PASSWORD_MAX ||
        (network->password_length != 0 && network->password_length < SHORTEST_PASSWORD)) {
        return QR_BAD_ARGUMENT;
    }
    if (net_if_get_first_wifi() == NULL) {
        *detail = QR_JOIN_FAILED;
        return QR_NO_WIFI;
    }
    k_mutex_lock(&mutex, K_FOREVER);
    want(network);
    while (!state.up && state.failures < ATTEMPTS_PER_JOIN && k_uptime_get() < deadline) {
        k_mutex_unlock(&mutex);
        k_msleep(10);
        k_mutex_lock(&mutex, K_FOREVER);
    }
    *detail = state.up ? 0 : state.cause;
    k_mutex_unlock(&mutex);
    return *detail == 0 ? QR_OK : QR_NO_WIFI;
}

void qr_wifi_read_link(qr_link *link)
{
    struct net_if *iface = net_if_get_first_wifi();
    struct wifi_iface_status status = {0};

    k_mutex_lock(&mutex, K_FOREVER);
    *link = (qr_link){.joins = state.joins};
    const struct in_addr *address =
        state.up ? net_if_ipv4_get_global_addr(iface, NET_ADDR_PREFERRED) : NULL;
    /* Unless it is associated, the driver fills in the signal from uninitialised memory. */
    if (address != NULL &&
        net_mgmt(NET_REQUEST_WIFI_IFACE_STATUS, iface, &status, sizeof status) == 0 &&
        status.state == WIFI_STATE_COMPLETED) {
        link->up = true;
        memcpy(link->address, address, sizeof link->address);
        link->has_radio = true;
        link->rssi_dbm = status.rssi;
        link->channel = status.channel;
        link->power_save = power_save_is_on();
    }
    k_mutex_unlock(&mutex);
}
