/* The entropy server. `qrig serve` and `qrig run` start it, and read its "ready" line. */
#include <errno.h>
#include <getopt.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>

#include "algorithms.h"
#include "identities.h"
#include "listener.h"

enum { PLAIN, SECURE, LISTENER_COUNT };

typedef struct {
    qr_listener_config config;
    const char *ports[LISTENER_COUNT];
    const char *pki;
} options;

static const char usage[] =
    "usage: qrig-server [--bind ADDRESS] [--coap-port N] [--coaps-port N] [--group KEX]...\n"
    "                   [--mtu N] --pki FOLDER SERVER_NAME...\n";

static bool add_group(qr_listener_config *config, const char *name)
{
    int group = qr_kex_group(name);

    if (group == 0 || config->group_count == QR_MOST_GROUPS) {
        fprintf(stderr, "cannot offer the key exchange %s\n", name);
        return false;
    }
    config->groups[config->group_count++] = group;
    return true;
}

static bool parse_options(int argc, char **argv, options *chosen)
{
    static const struct option known[] = {
        {"bind", required_argument, NULL, 'b'},
        {"coap-port", required_argument, NULL, 'p'},
        {"coaps-port", required_argument, NULL, 's'},
        {"group", required_argument, NULL, 'g'},
        {"pki", required_argument, NULL, 'k'},
        {"mtu", required_argument, NULL, 'm'},
        {0},
    };
    int letter;

    while ((letter = getopt_long(argc, argv, "", known, NULL)) != -1) {
        if (letter == 'b') {
            chosen->config.address = optarg;
        } else if (letter == 'p' || letter == 's') {
            chosen->ports[letter == 'p' ? PLAIN : SECURE] = optarg;
        } else if (letter == 'k') {
            chosen->pki = optarg;
        } else if (letter == 'm') {
            chosen->config.mtu = (unsigned)atoi(optarg);
        } else if (letter != 'g' || !add_group(&chosen->config, optarg)) {
            return false;
        }
    }
    return chosen->pki != NULL && optind < argc;
}

static void log_to_stderr(coap_log_t level, const char *message)
{
    (void)level;
    fputs(message, stderr);
}

static int open_stop_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static bool serve_until_stopped(const qr_listener *listeners, int stop_signals)
{
    struct pollfd watched[LISTENER_COUNT + 1] = {
        [LISTENER_COUNT] = {.fd = stop_signals, .events = POLLIN}};

    while (watched[LISTENER_COUNT].revents == 0) {
        for (int i = 0; i < LISTENER_COUNT; i++) {
            coap_context_t *context = listeners[i].context;
            coap_tick_t now;

            if (watched[i].revents != 0 && coap_io_process(context, COAP_IO_NO_WAIT) < 0) {
                return false;
            }
            /* Arms libcoap's timer, which wakes the same descriptor. */
            coap_ticks(&now);
            coap_io_prepare_epoll(context, now);
            watched[i] = (struct pollfd){.fd = coap_context_get_coap_fd(context), .events = POLLIN};
        }
        if (poll(watched, LISTENER_COUNT + 1, -1) < 0 && errno != EINTR) {
            perror("poll");
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    options chosen = {.config = {.address = "127.0.0.1", .source = &qr_system_source},
                      .ports = {"5683", "5684"}};
    qr_listener listeners[LISTENER_COUNT] = {0};

    if (!parse_options(argc, argv, &chosen)) {
        fputs(usage, stderr);
        return 2;
    }
    int stop_signals = open_stop_signals();
    coap_startup();
    coap_set_log_handler(log_to_stderr);

    bool ok = stop_signals >= 0;
    for (int i = optind; ok && i < argc; i++) {
        ok = qr_identities_load(chosen.pki, argv[i]);
    }
    ok =
        ok &&
        qr_listener_open(&listeners[PLAIN], &chosen.config, chosen.ports[PLAIN], COAP_PROTO_UDP) &&
        qr_listener_open(&listeners[SECURE], &chosen.config, chosen.ports[SECURE], COAP_PROTO_DTLS);
    if (ok) {
        printf("ready build=%s coap=%u coaps=%u source=%s quantum=%d\n", QR_BUILD_ID,
               listeners[PLAIN].port, listeners[SECURE].port, chosen.config.source->label,
               chosen.config.source->is_quantum);
        fflush(stdout);
        ok = serve_until_stopped(listeners, stop_signals);
    }
    for (int i = 0; i < LISTENER_COUNT; i++) {
        qr_listener_close(&listeners[i]);
    }
    qr_identities_free();
    coap_cleanup();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
