/* The agent of an application that needs no network. */
#include <zephyr/sys/reboot.h>

#include "qrig/agent.h"

static void reboot(void)
{
    sys_reboot(SYS_REBOOT_COLD);
}

int main(void)
{
    static const qr_board board = {.reboot = reboot};

    qr_agent_run_on(&board);
    return 0;
}
