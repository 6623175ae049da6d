/* Prints 32 verified bytes from an entropy server, in hex.
 *
 *   cc sample.c $(pkg-config --cflags --libs qrig) -o sample
 *   ./sample localhost 5684 pki/ca.pem
 */
#define _POSIX_C_SOURCE 200809L

#include <netdb.h>
#include <qrig/client.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool resolve(const char *host, qr_endpoint *server)
{
    struct addrinfo *found;

    /* A server listens on IPv4 unless it is told otherwise. */
    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found) == 0) {
        memcpy(server->address, &((struct sockaddr_in *)found->ai_addr)->sin_addr, 4);
    } else if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_family = AF_INET6}, &found) == 0) {
        memcpy(server->address6, &((struct sockaddr_in6 *)found->ai_addr)->sin6_addr, 16);
        server->is_ipv6 = true;
    } else {
        return false;
    }
    freeaddrinfo(found);
    return true;
}

int main(int argc, char **argv)
{
    static uint8_t cas[1 << 20];
    FILE *file = argc == 4 ? fopen(argv[3], "rb") : NULL;

    if (file == NULL) {
        fputs("usage: sample HOST PORT CA_FILE\n", stderr);
        return 2;
    }
    qr_client_config config = {
        .server.port = (uint16_t)atoi(argv[2]),
        .kex = "x25519-ml-kem-768",
        .sig = "ml-dsa",
        .offers_only_sig = true,
        .server_name = argv[1],
        .verify = true,
        .ca = cas,
        .ca_length = fread(cas, 1, sizeof cas, file),
        .timeout_ms = 10000,
        .first_fetch_length = 32,
    };
    fclose(file);
    if (!resolve(argv[1], &config.server)) {
        fprintf(stderr, "cannot resolve %s\n", argv[1]);
        return 2;
    }

    qr_client client;
    uint8_t bytes[32];
    qr_status status = qr_client_connect(&client, &config);
    if (status == QR_OK) {
        status = qr_client_fetch(&client, bytes, sizeof bytes);
        qr_client_close(&client);
    }
    if (status != QR_OK) {
        fprintf(stderr, "%s (%d)\n", qr_status_name(status), client.detail);
        return 1;
    }
    for (size_t i = 0; i < sizeof bytes; i++) {
        printf("%02x", bytes[i]);
    }
    printf(" from %s\n", client.source);
    return 0;
}
