#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms.h"
#include "wire.h"

enum { MOST_SESSIONS = 20000, MOST_SECONDS = 86400 };

static const char usage[] =
    "usage: qrig-load --port N --group KEX --name SERVER_NAME [--ca FILE]\n"
    "                 [--cert FILE --key FILE] [--cipher chacha20-poly1305|aes-128-gcm]\n"
    "                 [--sessions N] [--seconds S] [--churn] [--timeout S]\n"
    "                 [--path P] [--query Q]\n";

static bool parse_number(const char *text, double least, double most, double *number)
{
    char *end;

    *number = strtod(text, &end);
    return end != text && *end == '\0' && *number >= least && *number <= most;
}

static size_t count_or_zero(const char *text, double most)
{
    double number;
    return parse_number(text, 1, most, &number) && number == (double)(size_t)number ? (size_t)number
                                                                                    : 0;
}

static const char *suite_named(const char *name)
{
    if (strcmp(name, "chacha20-poly1305") == 0) {
        return "TLS13-CHACHA20-POLY1305-SHA256";
    }
    return strcmp(name, "aes-128-gcm") == 0 ? "TLS13-AES128-GCM-SHA256" : NULL;
}

static bool take(qr_load_options *options, int letter, const char *value)
{
    switch (letter) {
    case 'p':
        return (options->port = (uint16_t)count_or_zero(value, UINT16_MAX)) != 0;
    case 'N':
        return (options->sessions = count_or_zero(value, MOST_SESSIONS)) != 0;
    case 's':
        return parse_number(value, 0, MOST_SECONDS, &options->seconds);
    case 't':
        return parse_number(value, 0.001, MOST_SECONDS, &options->timeout);
    case 'g':
        return qr_kex_group(options->group = value) != 0;
    case 'C':
        return (options->cipher = suite_named(value)) != NULL;
    case 'n':
        options->name = value;
        return value[0] != '\0';
    case 'a':
        options->ca = value;
        return true;
    case 'c':
        options->certificate = value;
        return true;
    case 'k':
        options->key = value;
        return true;
    case 'P':
        options->path = value;
        return true;
    case 'q':
        options->query = value;
        return true;
    case 'h':
        options->churn = true;
        return true;
    default:
        return false;
    }
}

bool qr_load_options_parse(int argc, char **argv, qr_load_options *options)
{
    static const struct option known[] = {
        {"port", required_argument, NULL, 'p'},    {"group", required_argument, NULL, 'g'},
        {"name", required_argument, NULL, 'n'},    {"ca", required_argument, NULL, 'a'},
        {"cert", required_argument, NULL, 'c'},    {"key", required_argument, NULL, 'k'},
        {"cipher", required_argument, NULL, 'C'},  {"sessions", required_argument, NULL, 'N'},
        {"seconds", required_argument, NULL, 's'}, {"timeout", required_argument, NULL, 't'},
        {"churn", no_argument, NULL, 'h'},         {"path", required_argument, NULL, 'P'},
        {"query", required_argument, NULL, 'q'},   {0},
    };
    int letter, index = 0;

    *options =
        (qr_load_options){.cipher = suite_named("chacha20-poly1305"), .sessions = 1, .timeout = 10};
    while ((letter = getopt_long(argc, argv, "", known, &index)) != -1 && letter != '?') {
        if (!take(options, letter, optarg)) {
            fprintf(stderr, "--%s cannot be '%s'\n", known[index].name, optarg);
            return false;
        }
    }
    if (letter == '?' || optind != argc || options->port == 0 || options->group == NULL ||
        options->name == NULL || (options->certificate == NULL) != (options->key == NULL)) {
        fputs(usage, stderr);
        return false;
    }
    if (options->query == NULL) {
        options->query = options->path == NULL ? QR_SIZE_QUERY "32" : "";
    }
    if (options->path == NULL) {
        options->path = QR_ENTROPY_PATH;
    }
    return true;
}
