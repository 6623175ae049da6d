/* What `qrig fetch` runs. Standard input has the fields below, each after its length in four bytes.
 * On success standard output has a line for each reply, with its label, then an empty line, then
 * the bytes. On failure it has nothing, and standard error has the status and its detail. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "qrig/client.h"

enum {
    ADDRESS,
    PORT,
    BYTES,
    TIMEOUT_MS,
    KEX,
    SIG,
    NAME,
    RESOURCE,
    CA,
    CHAIN,
    KEY,
    PSK_IDENTITY,
    PSK,
    FIELDS
};
enum { TOO_MANY_REQUESTS = 429, PAUSE_MS = 250 };

static struct {
    char *text; /* NULL if it is empty */
    size_t length;
} fields[FIELDS];

static bool read_fields(void)
{
    for (int i = 0; i < FIELDS; i++) {
        uint32_t length;
        if (fread(&length, sizeof length, 1, stdin) != 1 ||
            (length != 0 && ((fields[i].text = calloc((size_t)length + 1, 1)) == NULL ||
                             fread(fields[i].text, length, 1, stdin) != 1))) {
            return false;
        }
        fields[i].length = length;
    }
    return fields[ADDRESS].text && fields[PORT].text && fields[BYTES].text &&
           fields[TIMEOUT_MS].text && fields[ADDRESS].length <= sizeof((qr_endpoint *)0)->address6;
}

static qr_client_config configured(void)
{
    qr_client_config config = {
        .server.port = (uint16_t)atoi(fields[PORT].text),
        .server.is_ipv6 = fields[ADDRESS].length != sizeof config.server.address,
        .kex = fields[KEX].text,
        .sig = fields[SIG].text,
        .offers_only_sig = true,
        .server_name = fields[NAME].text,
        .resource = fields[RESOURCE].text,
        .verify = true,
        .timeout_ms = (uint32_t)atoi(fields[TIMEOUT_MS].text),
        .ca = (uint8_t *)fields[CA].text,
        .ca_length = fields[CA].length,
        .client_chain = (uint8_t *)fields[CHAIN].text,
        .client_chain_length = fields[CHAIN].length,
        .client_key = (uint8_t *)fields[KEY].text,
        .client_key_length = fields[KEY].length,
        .psk_identity = fields[PSK_IDENTITY].text,
        .psk = (uint8_t *)fields[PSK].text,
        .psk_length = fields[PSK].length,
    };

    memcpy(config.server.is_ipv6 ? config.server.address6 : config.server.address,
           fields[ADDRESS].text, fields[ADDRESS].length);
    return config;
}

/* A server's rate limit is waited out, for as long as an answer would be. */
static qr_status fetch_patiently(qr_client *client, uint8_t *out, size_t length,
                                 uint32_t timeout_ms)
{
    for (uint32_t waited_ms = 0;; waited_ms += PAUSE_MS) {
        qr_status status = qr_client_fetch(client, out, length);
        if (status != QR_ERROR_REPLY || client->detail != TOO_MANY_REQUESTS ||
            waited_ms >= timeout_ms) {
            return status;
        }
        usleep(PAUSE_MS * 1000);
    }
}

static uint16_t next_length(size_t left)
{
    return left < QR_FETCH_MIN ? QR_FETCH_MIN : left > QR_FETCH_MAX ? QR_FETCH_MAX : (uint16_t)left;
}

int main(void)
{
    if (!read_fields()) {
        return 2;
    }
    qr_client_config config = configured();
    size_t wanted = (size_t)atol(fields[BYTES].text), labels_length;
    uint8_t *bytes = malloc(wanted + QR_FETCH_MIN);
    char *labels;
    FILE *noted = open_memstream(&labels, &labels_length);
    qr_client client = {0};

    config.first_fetch_length = next_length(wanted);
    qr_status status =
        bytes == NULL || noted == NULL ? QR_OUT_OF_MEMORY : qr_client_connect(&client, &config);
    for (size_t done = 0; status == QR_OK && done < wanted; done += QR_FETCH_MAX) {
        status =
            fetch_patiently(&client, bytes + done, next_length(wanted - done), config.timeout_ms);
        fprintf(noted, "%s\n", client.source[0] == '\0' ? "unlabelled" : client.source);
    }
    if (status != QR_OK) {
        fprintf(stderr, "status=%s detail=%d negotiated_sig=%s\n", qr_status_name(status),
                client.detail, client.sig == NULL ? "unknown" : client.sig);
    }
    qr_client_close(&client);
    return status != QR_OK || fclose(noted) != 0 || printf("%s\n", labels) < 0 ||
           fwrite(bytes, wanted, 1, stdout) != 1 || fflush(stdout) != 0;
}
