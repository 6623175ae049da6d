/* Takes the agent's place. Runs the steps that its STEPS variable names, and prints a number for
 * each, so that the tests can drive the driver and the clock without a console. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zephyr/drivers/entropy.h>

#include "qrig/entropy.h"
#include "qrig/port.h"
#include "qrig/zephyr.h"
#include "standin.h"

static const struct device *device = DEVICE_DT_GET(DT_CHOSEN(zephyr_entropy));
static const struct device never_started = {.standin_ready = &(bool){false}};
static const char *step;
static uint64_t first, second;
static int64_t result;
static uint8_t buffer[1024];

static bool is(const char *name)
{
    return strcmp(step, name) == 0;
}

static int join(bool power_save)
{
    qr_network network = {.ssid = "lab", .ssid_length = 3, .power_save = power_save};
    int detail;

    network.timeout_ms = 60000;
    return (int)qr_wifi_join(&network, &detail);
}

static int count_distinct(size_t from, size_t to)
{
    bool seen[256] = {false};
    int count = 0;

    for (size_t i = from; i < to; i++) {
        count += !seen[buffer[i]];
        seen[buffer[i]] = true;
    }
    return count;
}

static int use(const struct device *other)
{
    device = other;
    return 0;
}

static int64_t outcome(void)
{
    if (is("get") || is("isr")) {
        memset(buffer, 0, sizeof buffer);
        return is("get") ? entropy_get_entropy(device, buffer, (uint16_t)first)
                         : entropy_get_entropy_isr(device, buffer, (uint16_t)first, 0);
    }
    if (is("add") || is("add-null")) {
        return entropy_add_entropy(device, is("add") ? buffer : NULL, (uint16_t)first,
                                   (uint16_t)second);
    }
    if (is("clock")) {
        standin_freeze_clock(first);
        return (int64_t)qr_port_now_ns();
    }
    if (is("distinct")) {
        return count_distinct(first, second);
    }
    if (is("number")) {
        int64_t number;
        memcpy(&number, buffer, sizeof number);
        return number;
    }
    if (is("credit")) {
        return qr_entropy_credit();
    }
    if (is("ready")) {
        return qr_entropy_is_ready();
    }
    if (is("reserve")) {
        return (int64_t)qr_entropy_get_isr(buffer, 64);
    }
    if (is("hardware-bits")) {
        return qr_port_random(buffer, 32);
    }
    if (is("join")) {
        return join(first != 0);
    }
    if (is("use-hardware")) {
        return use(DEVICE_DT_GET(DT_NODELABEL(trng0)));
    }
    if (is("use-unready") || is("use-null")) {
        return use(is("use-null") ? NULL : &never_started);
    }
    abort();
}

static void run_step(void)
{
    result = outcome();
}

/* A step is NAME[:NUMBER[:NUMBER]]. With ! before it, it runs in an interrupt. */
int main(void)
{
    for (char *word = strtok(getenv("STEPS"), " "); word != NULL; word = strtok(NULL, " ")) {
        char name[32];
        first = second = 0;
        sscanf(word + (*word == '!'), "%31[^:]:%" SCNu64 ":%" SCNu64, name, &first, &second);
        step = name;
        if (*word == '!') {
            standin_run_as_interrupt(run_step);
        } else {
            run_step();
        }
        standin_print("= %" PRId64 "\n", result);
    }
    return 0;
}
