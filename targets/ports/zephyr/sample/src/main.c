/* Keeps the system's entropy pool filled from a server, over verified DTLS. The rest of a product
 * goes on calling sys_csrand_get or entropy_get_entropy. */
#include <zephyr/kernel.h>
#include <zephyr/logging/log.h>
#include <zephyr/net/sntp.h>
#include <zephyr/net/socket.h>
#include <zephyr/random/random.h>

#include "qrig/calendar.h"
#include "qrig/client.h"
#include "qrig/entropy.h"
#include "qrig/zephyr.h"

LOG_MODULE_REGISTER(refill, LOG_LEVEL_INF);

enum { POOL_BITS = 256, JOIN_MS = 30000, SNTP_MS = 3000 };
enum { CHECK_MS = 1000, FIRST_BACK_OFF_MS = 1000, LAST_BACK_OFF_MS = 300000 };

static const uint8_t ca[] = {
#include "ca.inc"
};

static const qr_network network = {
    .ssid = CONFIG_SAMPLE_WIFI_SSID,
    .ssid_length = sizeof CONFIG_SAMPLE_WIFI_SSID - 1,
    .password = CONFIG_SAMPLE_WIFI_PASSWORD,
    .password_length = sizeof CONFIG_SAMPLE_WIFI_PASSWORD - 1,
    .timeout_ms = JOIN_MS,
};

static qr_client_config config = {
    .server.port = CONFIG_SAMPLE_SERVER_PORT,
    .kex = CONFIG_QRIG_KEX,
    .sig = CONFIG_QRIG_SIG,
    .server_name = CONFIG_SAMPLE_SERVER_NAME,
    .verify = true,
    .ca = ca,
    .ca_length = sizeof ca,
    .timeout_ms = CONFIG_SAMPLE_TIMEOUT_MS,
};

/* SNTP is not authenticated, so it may not take the date back past the build, where a certificate
 * that had already expired would be good again. */
static void update_date(void)
{
    struct sntp_time now;

    if (CONFIG_SAMPLE_TIME_SERVER[0] == '\0') {
        return;
    }
    if (sntp_simple(CONFIG_SAMPLE_TIME_SERVER, SNTP_MS, &now) != 0) {
        LOG_WRN("the time server did not answer");
    } else if (now.seconds < BUILD_DATE) {
        LOG_WRN("ignored a date from before the build");
    } else {
        qr_calendar_set((int64_t)now.seconds);
    }
}

/* The hardware tops the pool up too, so a full pool is refreshed now and then. That also keeps the
 * session open. */
static void wait_for_demand(void)
{
    int waited_ms = 0;

    do {
        k_msleep(CHECK_MS);
        waited_ms += CHECK_MS;
    } while (qr_entropy_credit() == POOL_BITS && waited_ms < CONFIG_SAMPLE_REFRESH_MS);
}

/* Returns only when something fails, and says whether the pool was refilled before that. */
static bool refill_until_failure(void)
{
    static qr_client client;
    bool refilled = false;
    int detail;
#ifdef CONFIG_QRIG_WIFI
    qr_status status = qr_wifi_join(&network, &detail);
#else
    qr_status status = qr_wired_join(&network, &detail);
#endif

    if (status == QR_OK) {
        update_date();
        status = qr_client_connect(&client, &config);
        while (status == QR_OK && (status = qr_client_refill(&client, POOL_BITS / 8)) == QR_OK) {
            LOG_INF("credited %u bits from source \"%s\"", client.credited_bits, client.source);
            refilled = true;
            wait_for_demand();
        }
        detail = client.detail;
        qr_client_close(&client);
    }
    LOG_WRN("no refill: %s (%d)", qr_status_name(status), detail);
    return refilled;
}

int main(void)
{
    uint32_t back_off_ms = FIRST_BACK_OFF_MS;

#ifdef CONFIG_NET_IPV6
    config.server.is_ipv6 =
        zsock_inet_pton(AF_INET6, CONFIG_SAMPLE_SERVER_ADDRESS, config.server.address6) == 1;
#endif
    if (!config.server.is_ipv6 &&
        zsock_inet_pton(AF_INET, CONFIG_SAMPLE_SERVER_ADDRESS, config.server.address) != 1) {
        LOG_ERR("CONFIG_SAMPLE_SERVER_ADDRESS is not an IPv4 address, nor IPv6 with that on");
        return 0;
    }
    config.first_fetch_length = POOL_BITS / 8;
    qr_calendar_set(BUILD_DATE);
    for (;;) {
        if (refill_until_failure()) {
            back_off_ms = FIRST_BACK_OFF_MS;
        }
        /* The jitter keeps a fleet from returning to the server all at once. */
        unsigned pause_ms = back_off_ms + sys_rand32_get() % (back_off_ms / 2);
        LOG_INF("trying again in %u ms", pause_ms);
        k_msleep((int32_t)pause_ms);
        back_off_ms = MIN(2 * back_off_ms, LAST_BACK_OFF_MS);
    }
}
