/* instruments.h for Linux: the kernel's performance counters and its GPIO character device. */
#include "qrig/instruments.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/gpio.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int marker = -1;

static int open_cycle_counter(void)
{
    /* User space alone, which needs no privilege. Pinned, or the kernel might share the counter. */
    struct perf_event_attr event = {.type = PERF_TYPE_HARDWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_HW_CPU_CYCLES,
                                    .pinned = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};

    return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

uint64_t qr_port_cycles(void)
{
    static bool has_tried;
    static int counter;
    uint64_t cycles;

    if (!has_tried) {
        has_tried = true;
        counter = open_cycle_counter();
    }
    return counter >= 0 && read(counter, &cycles, sizeof cycles) == sizeof cycles ? cycles : 0;
}

int qr_port_marker_open(unsigned chip, unsigned pin)
{
    struct gpio_v2_line_request request = {.offsets = {pin},
                                           .consumer = "qrig",
                                           .config.flags = GPIO_V2_LINE_FLAG_OUTPUT,
                                           .num_lines = 1};
    char path[32];

    if (marker >= 0) {
        close(marker);
    }
    marker = -1;
    snprintf(path, sizeof path, "/dev/gpiochip%u", chip);
    int device = open(path, O_RDWR | O_CLOEXEC);
    if (device < 0) {
        return errno;
    }
    int error = ioctl(device, GPIO_V2_GET_LINE_IOCTL, &request) < 0 ? errno : 0;
    close(device);
    if (error == 0) {
        marker = request.fd;
    }
    return error;
}

void qr_port_marker_set(bool is_high)
{
    ioctl(marker, GPIO_V2_LINE_SET_VALUES_IOCTL,
          &(struct gpio_v2_line_values){.bits = is_high, .mask = 1});
}
