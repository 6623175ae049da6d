/* The benchmark agent. The harness sends it the network, the server and the date at run time. */
#include <zephyr/kernel.h>
#include <zephyr/net/net_if.h>
#include <zephyr/sys/reboot.h>
#include <zephyr/sys/sys_heap.h>

#include "qrig/agent.h"
#include "qrig/zephyr.h"

enum { ADVERTISEMENT_MS = 8000 };

/* The heap behind k_malloc. No header declares it. */
extern struct k_heap _system_heap;

static size_t system_heap_free(void)
{
    struct sys_memory_stats stats = {0};

    sys_heap_runtime_stats_get(&_system_heap.heap, &stats);
    return stats.free_bytes;
}

static void reboot(void)
{
    sys_reboot(SYS_REBOOT_COLD);
}

static qr_status join(const qr_network *network, int *detail)
{
#ifdef CONFIG_QRIG_WIFI
    qr_status status = qr_wifi_join(network, detail);
#else
    qr_status status = qr_wired_join(network, detail);
#endif
#ifdef CONFIG_QRIG_IPV6
    /* That address comes from a router's advertisement, which may be later than the lease. */
    int64_t deadline = k_uptime_get() + ADVERTISEMENT_MS;
    struct net_if *any = NULL;

    while (status == QR_OK && net_if_ipv6_get_global_addr(NET_ADDR_PREFERRED, &any) == NULL) {
        if (k_uptime_get() >= deadline) {
            *detail = QR_JOIN_NO_IPV6_ADDRESS;
            return QR_NO_WIFI;
        }
        k_msleep(10);
    }
#endif
    return status;
}

int main(void)
{
    static const qr_board board = {
        .join = join,
#ifdef CONFIG_QRIG_WIFI
        .read_link = qr_wifi_read_link,
#else
        .read_link = qr_wired_read_link,
#endif
        .system_heap_free = system_heap_free,
        .reboot = reboot,
    };

    qr_agent_run_on(&board);
    return 0;
}
