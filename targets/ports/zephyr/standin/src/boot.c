/* Starts devices and threads in Zephyr's order, then main. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <zephyr/drivers/entropy.h>
#include <zephyr/kernel.h>
#include <zephyr/sys/reboot.h>

#include "standin.h"

enum { REBOOT_STATUS = 3, KERNEL_PANIC = 4 };

int __real_main(void);

/* The RAM that the linker has left. CMakeLists.txt gives the linker script its ends. */
_Alignas(16) char standin_free_ram[STANDIN_FREE_RAM]
    __attribute__((section(".heap,\"aw\",@nobits#")));

static struct standin_init *entries;

double standin_setting(const char *name, double otherwise)
{
    const char *text = getenv(name);

    return text == NULL || *text == '\0' ? otherwise : atof(text);
}

static int rank(const struct standin_init *entry)
{
    return (int)entry->level << 20 | entry->priority << 10 | entry->ordinal;
}

void standin_register(struct standin_init *entry)
{
    struct standin_init **link = &entries;

    while (*link != NULL && rank(*link) < rank(entry)) {
        link = &(*link)->next;
    }
    entry->next = *link;
    *link = entry;
}

bool device_is_ready(const struct device *dev)
{
    return dev != NULL && *dev->standin_ready;
}

static void start_up_to(enum standin_level level)
{
    for (; entries != NULL && entries->level <= level; entries = entries->next) {
        const struct device *device = entries->device;
        if (device == NULL) {
            entries->function();
        } else {
            *device->standin_ready = !device->standin_init || device->standin_init(device) == 0;
        }
    }
}

/* Zephyr asks both ways before it has a radio: for stack canaries, and to start the network. */
static void require_entropy(void)
{
    const struct device *entropy = DEVICE_DT_GET(DT_CHOSEN(zephyr_entropy));
    uint8_t bytes[16];

    if (standin_setting("QRIG_STANDIN_ADC_NOISE", 1) == 0) {
        return;
    }
    if (!device_is_ready(entropy) || entropy_get_entropy(entropy, bytes, sizeof bytes) != 0 ||
        entropy_get_entropy_isr(entropy, bytes, sizeof bytes, ENTROPY_BUSYWAIT) != sizeof bytes) {
        standin_fatal_error(KERNEL_PANIC, "Kernel panic");
    }
}

/* Espressif's start-up code warns of an early ESP32, and stops unless it was told not to. */
static void check_chip_revision(void)
{
#ifdef CONFIG_SOC_SERIES_ESP32
    int revision = (int)standin_setting("QRIG_STANDIN_CHIP_REVISION", 3);

    if (revision >= 3) {
        return;
    }
    standin_print("E (9) soc_init: You are using ESP32 chip revision (%d) that is unsupported.\r\n",
                  revision);
#ifndef CONFIG_ESP32_USE_UNSUPPORTED_REVISION
    standin_print("E (9) soc_init: If you choose to continue, please enable "
                  "'CONFIG_ESP32_USE_UNSUPPORTED_REVISION=y' in your project configuration.\r\n");
    for (;;) {
        pause();
    }
#endif
#endif
}

static void boot(void *unused1, void *unused2, void *unused3)
{
    (void)unused1;
    (void)unused2;
    (void)unused3;
    check_chip_revision();
    start_up_to(STANDIN_PRE_KERNEL_1);
    require_entropy();
    standin_start_kernel();
    start_up_to(STANDIN_POST_KERNEL);
    require_entropy();
    standin_print("*** Booting Zephyr OS build v4.3.0 (qrig stand-in) ***\r\n");
    start_up_to(STANDIN_THREADS);
    _exit(standin_run_main(__real_main));
}

int __wrap_main(void)
{
    sigset_t link_drop;

    /* Only the thread that waits for it may take this signal. */
    sigemptyset(&link_drop);
    sigaddset(&link_drop, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &link_drop, NULL);
    standin_catch_faults();
    standin_hold_early_input();
    if (standin_start_thread(boot) != 0) {
        return 1;
    }
    standin_serve_console();
}

void sys_reboot(int type)
{
    (void)type;
    _exit(REBOOT_STATUS);
}
