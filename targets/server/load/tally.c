#include "tally.h"

#include <stdarg.h>
#include <stdio.h>

static const char *const kinds[QR_LOAD_ERROR_KINDS] = {
    [QR_LOAD_TIMEOUT] = "timeout", [QR_LOAD_SOCKET] = "socket",           [QR_LOAD_ALERT] = "alert",
    [QR_LOAD_TLS] = "tls",         [QR_LOAD_WRONG_GROUP] = "wrong_group", [QR_LOAD_COAP] = "coap",
};

void qr_load_tally_error(qr_load_tally *tally, qr_load_error kind, const char *format, ...)
{
    if (qr_load_tally_is_clean(tally)) {
        va_list values;
        va_start(values, format);
        vsnprintf(tally->first_error, sizeof tally->first_error, format, values);
        va_end(values);
    }
    tally->errors[kind]++;
}

bool qr_load_tally_is_clean(const qr_load_tally *tally)
{
    return tally->first_error[0] == '\0';
}

static void print_text(const char *key, const char *text)
{
    if (text == NULL) {
        printf("\"%s\":null,", key);
        return;
    }
    printf("\"%s\":\"", key);
    for (; *text != '\0'; text++) {
        putchar(*text == '"' || *text == '\\' || *text < ' ' ? '\'' : *text);
    }
    fputs("\",", stdout);
}

void qr_load_tally_print(const qr_load_tally *tally)
{
    const char *divider = "";

    printf("{\"sessions\":%lu,\"open_at_end\":%lu,\"handshakes\":%lu,\"requests\":%lu,"
           "\"retransmissions\":%lu,\"errors\":{",
           tally->most_open, tally->open_at_end, tally->handshakes, tally->requests,
           tally->retransmissions);
    for (int kind = 0; kind < QR_LOAD_ERROR_KINDS; kind++) {
        if (tally->errors[kind] != 0) {
            printf("%s\"%s\":%lu", divider, kinds[kind], tally->errors[kind]);
            divider = ",";
        }
    }
    fputs("},", stdout);
    print_text("first_error", qr_load_tally_is_clean(tally) ? NULL : tally->first_error);
    print_text("group", tally->group);
    print_text("signature", tally->signature);
    print_text("cipher", tally->cipher);
    printf("\"held_from\":%.3f,\"held_until\":%.3f}\n", tally->held_from, tally->held_until);
}
