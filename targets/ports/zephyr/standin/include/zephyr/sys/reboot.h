#ifndef STANDIN_ZEPHYR_SYS_REBOOT_H
#define STANDIN_ZEPHYR_SYS_REBOOT_H

#define SYS_REBOOT_COLD 1

_Noreturn void sys_reboot(int type);

#endif
