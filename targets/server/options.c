#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "algorithms.h"

static const char usage[] = "usage: qrig-server [OPTION]... --pki FOLDER SERVER_NAME...\n"
                            "`qrig serve` starts it, and describes the options.\n";

static const qr_options defaults = {
    .source = {.spec = "system", .claim = QR_DEFAULT_CLAIM, .alarm_bits = QR_DEFAULT_ALARM_BITS},
    .address = "127.0.0.1",
    .coap_port = "5683",
    .coaps_port = "5684",
    .requests.per_second = 100,
    .bytes.per_second = 65536,
    .most_bytes = QR_SOURCE_MOST_BYTES,
    .most_sessions = 4096,
    .idle_seconds = 300,
    .workers = 1,
};

static bool add_group(qr_options *options, const char *name)
{
    int group = qr_kex_group(name);

    if (group == 0 || options->group_count == QR_MOST_GROUPS) {
        fprintf(stderr, "cannot offer the key exchange %s\n", name);
        return false;
    }
    options->groups[options->group_count++] = group;
    return true;
}

bool qr_options_parse(qr_options *options, int argc, char **argv)
{
    const char *claim = NULL, *group = NULL;
    unsigned fallback = 0, verbose = 0;
    const struct {
        const char *name;
        const char **text;
        unsigned *number;
        bool *is_given;
    } known[] = {
        {"source", .text = &options->source.spec},
        {"claim", .text = &claim},
        {"alarm-bits", .number = &options->source.alarm_bits},
        {"fallback", .number = &fallback},
        {"feed-kernel", .number = &options->feed_seconds},
        {"verbose", .number = &verbose},
        {"bind", .text = &options->address},
        {"plain-bind", .text = &options->plain_address},
        {"coap-port", .text = &options->coap_port},
        {"coaps-port", .text = &options->coaps_port},
        {"http-port", .text = &options->http_port},
        {"proxy-backend", .text = &options->proxy_backend},
        {"pki", .text = &options->pki},
        {"client-ca", .text = &options->client_ca},
        {"revoked", .text = &options->revoked},
        {"psks", .text = &options->psks},
        {"group", .text = &group},
        {"mtu", .number = &options->mtu},
        {"rate-limit", .number = &options->requests.per_second, &options->requests.covers_loopback},
        {"byte-limit", .number = &options->bytes.per_second, &options->bytes.covers_loopback},
        {"max-bytes", .number = &options->most_bytes},
        {"max-sessions", .number = &options->most_sessions},
        {"idle-timeout", .number = &options->idle_seconds},
        {"workers", .number = &options->workers},
    };
    enum { COUNT = sizeof known / sizeof *known };
    struct option names[COUNT + 1] = {0};
    bool ok = true;
    int index, found;

    *options = defaults;
    for (size_t i = 0; i < COUNT; i++) {
        /* Distinct values, or getopt would accept an ambiguous abbreviation. */
        names[i] = (struct option){known[i].name, required_argument, NULL, (int)i};
    }
    while (ok && (found = getopt_long(argc, argv, "", names, &index)) != -1 &&
           (ok = found != '?')) {
        if (known[index].text != NULL) {
            *known[index].text = optarg;
        } else {
            *known[index].number = (unsigned)strtoul(optarg, NULL, 10);
        }
        if (known[index].is_given != NULL) {
            *known[index].is_given = true;
        }
        ok = known[index].text != &group || add_group(options, group);
    }
    options->fallback = fallback != 0;
    options->is_verbose = verbose != 0;
    options->source.claim = claim == NULL ? QR_DEFAULT_CLAIM : atof(claim);
    options->plain_address = options->plain_address ? options->plain_address : options->address;
    options->names = argv + optind;
    options->name_count = argc - optind;
    ok = ok && options->pki != NULL && options->name_count > 0 && options->workers >= 1 &&
         options->workers <= QR_MOST_WORKERS && options->most_bytes <= QR_SOURCE_MOST_BYTES;
    if (!ok) {
        fputs(usage, stderr);
    }
    return ok;
}
