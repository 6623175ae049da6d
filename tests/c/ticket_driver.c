/* ticket_driver PORT [ca|pin FILE NAME SIG]... connects once for each group, always with the same
 * ticket, and prints how it went. Each CA or pin is read into the same buffer. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "qrig/calendar.h"
#include "qrig/client.h"

static size_t load(const char *path, uint8_t *out, size_t capacity)
{
    FILE *file = fopen(path, "rb");
    size_t length = fread(out, 1, capacity, file);

    fclose(file);
    return length;
}

int main(int argc, char **argv)
{
    static uint8_t trusted[8192];
    static qr_ticket ticket;
    static qr_client client;
    qr_client_config config = {
        .server = {{127, 0, 0, 1}, (uint16_t)atoi(argv[1])},
        .kex = "ml-kem-512",
        .verify = true,
        .timeout_ms = 20000,
        .ticket = &ticket,
    };
    uint8_t fetched[QR_FETCH_MIN];

    qr_calendar_set(time(NULL));
    for (char **group = argv + 2; group + 4 <= argv + argc; group += 4) {
        bool is_pin = strcmp(group[0], "pin") == 0;

        /* The session before is still open, and must not pass its ticket off as the new trust's. */
        config.ca_length = load(group[1], trusted, sizeof trusted);
        config.ca = is_pin ? NULL : trusted;
        config.pin = is_pin ? trusted : NULL;
        config.server_name = group[2];
        config.sig = group[3];
        qr_client_close(&client);
        qr_status status = qr_client_connect(&client, &config);
        /* The ticket follows the handshake. */
        for (int i = 0; i < 2 && status == QR_OK; i++) {
            status = qr_client_fetch(&client, fetched, sizeof fetched);
        }
        puts(status == QR_OK ? client.session : qr_status_name(status));
    }
    qr_client_close(&client);
    qr_ticket_forget(&ticket);
    return 0;
}
