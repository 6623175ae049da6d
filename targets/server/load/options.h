/* qrig-load's command line. docs/load.md describes it. */
#ifndef QRIG_LOAD_OPTIONS_H
#define QRIG_LOAD_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint16_t port;
    const char *group, *name;
    const char *cipher; /* wolfSSL's name for the suite */
    const char *ca, *certificate, *key;
    const char *path, *query;
    size_t sessions;
    double seconds, timeout;
    bool churn;
} qr_load_options;

/* Says what is wrong on standard error. */
bool qr_load_options_parse(int argc, char **argv, qr_load_options *options);

#endif
