/* The benchmark agent. The harness sends it the network, the server and the date at run time. */
#include <zephyr/kernel.h>
#include <zephyr/sys/reboot.h>
#include <zephyr/sys/sys_heap.h>

#include "qrig/agent.h"
#include "qrig/zephyr.h"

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

int main(void)
{
    static const qr_board board = {
#ifdef CONFIG_QRIG_WIFI
        .join = qr_wifi_join,
        .read_link = qr_wifi_read_link,
#else
        .join = qr_wired_join,
        .read_link = qr_wired_read_link,
#endif
        .system_heap_free = system_heap_free,
        .reboot = reboot,
    };

    qr_agent_run_on(&board);
    return 0;
}
