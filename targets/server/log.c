#include "log.h"

#include "coap_config.h"

#include <coap3/coap.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#include "monotonic.h"

enum { MINUTE_MS = 60000, USUAL_LINES = 10, VERBOSE_LINES = 100 };

static unsigned most_lines;
static _Atomic uint64_t lines;
static uint64_t minute_began_ms;

static void from_libcoap(coap_log_t level, const char *message)
{
    (void)level;
    qr_log(message);
}

void qr_log_start(bool is_verbose)
{
    most_lines = is_verbose ? VERBOSE_LINES : USUAL_LINES;
    minute_began_ms = qr_now_ms();
    coap_set_log_handler(from_libcoap);
    coap_set_log_level(is_verbose ? COAP_LOG_WARN : COAP_LOG_CRIT);
    coap_dtls_set_log_level(is_verbose ? COAP_LOG_WARN : COAP_LOG_CRIT);
}

void qr_log(const char *line)
{
    if (lines++ < most_lines) {
        fputs(line, stderr);
    }
}

void qr_log_sum_up(bool is_the_end)
{
    if (is_the_end || qr_now_ms() - minute_began_ms >= MINUTE_MS) {
        uint64_t count = atomic_exchange(&lines, 0);

        minute_began_ms = qr_now_ms();
        if (count > most_lines) {
            fprintf(stderr, "%" PRIu64 " more messages about clients were left out\n",
                    count - most_lines);
        }
    }
}
