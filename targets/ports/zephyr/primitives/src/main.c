/* The agent without a network: for the primitive and leakage trials, and for the token. */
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
