/* The server of the hybrid session and its controls, for one suite and one client at a time.
 *
 * The harness gives it its settings on standard input, so that no key is in its arguments or on
 * disk: one JSON object. It answers with its port, and stops when that input closes. */
#include <arpa/inet.h>
#include <jansson.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "heap.h"
#include "session.h"

static bool complain(const char *about)
{
    fprintf(stderr, "%s\n", about);
    return false;
}

static bool open_kme(qr_hybrid_server *server, json_t *given)
{
    qr_kme_settings kme = {.timeout_ms = server->timeout_ms};
    int reconnects;

    if (json_unpack(given, "{s:s, s:s, s:s, s:s, s:s, s:b}", "url", &kme.url, "peer", &kme.peer,
                    "ca", &kme.ca, "certificate", &kme.certificate, "key", &kme.key, "reconnect",
                    &reconnects) != 0) {
        return complain("the settings of the key manager are incomplete");
    }
    kme.reconnects = reconnects;
    server->kme = qr_kme_open(&kme);
    return server->kme != NULL || complain("libcurl refuses the settings of the key manager");
}

static bool open_contexts(qr_hybrid_server *server, json_t *given)
{
    const char *tls, *kex, *sig, *certificate, *key;
    qr_suite suite;

    if (json_unpack(given, "{s:s, s:s, s:s, s:s, s:s}", "tls", &tls, "kex", &kex, "sig", &sig,
                    "certificate", &certificate, "key", &key) != 0) {
        return complain("the suite is incomplete");
    }
    snprintf(suite.tls, sizeof suite.tls, "%s", tls);
    snprintf(suite.kex, sizeof suite.kex, "%s", kex);
    snprintf(suite.sig, sizeof suite.sig, "%s", sig);
    if (wolfSSL_Init() != WOLFSSL_SUCCESS || (server->data = qr_psk_context(true)) == NULL ||
        (server->first = qr_suite_context(&suite, true)) == NULL) {
        return complain("this build lacks the suite");
    }
    return (wolfSSL_CTX_use_certificate_buffer(server->first, (const byte *)certificate,
                                               (long)strlen(certificate),
                                               WOLFSSL_FILETYPE_PEM) == WOLFSSL_SUCCESS &&
            wolfSSL_CTX_use_PrivateKey_buffer(server->first, (const byte *)key, (long)strlen(key),
                                              WOLFSSL_FILETYPE_PEM) == WOLFSSL_SUCCESS) ||
           complain("wolfSSL refuses the certificate or its key");
}

static bool configure(qr_hybrid_server *server, struct sockaddr_in *address, json_t *given)
{
    int port, nodelay, fallback, keys, timeout_ms;
    const char *bind_to, *combiner;

    if (json_unpack(given, "{s:s, s:i, s:s, s:b, s:b, s:i, s:i}", "bind", &bind_to, "port", &port,
                    "combiner", &combiner, "nodelay", &nodelay, "fallback", &fallback,
                    "keys_per_minute", &keys, "timeout_ms", &timeout_ms) != 0 ||
        inet_pton(AF_INET, bind_to, &address->sin_addr) != 1 ||
        (server->combiner = qr_combiner_named(combiner)) == QR_COMBINER_COUNT) {
        return complain("the settings are incomplete");
    }
    address->sin_port = htons((uint16_t)port);
    server->nodelay = nodelay;
    server->may_fall_back = fallback;
    server->keys_per_minute = (uint32_t)keys;
    server->timeout_ms = (uint32_t)timeout_ms;
    return open_contexts(server, given) &&
           (server->combiner == QR_NO_COMBINER || open_kme(server, json_object_get(given, "kme")));
}

static bool serve(const qr_hybrid_server *server, struct sockaddr_in *address)
{
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct pollfd watched[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                               {.fd = listener, .events = POLLIN}};

    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, (struct sockaddr *)address, sizeof *address) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)address, &(socklen_t){sizeof *address}) != 0) {
        perror("cannot listen");
        return false;
    }
    printf("ready port=%u\n", ntohs(address->sin_port));
    fflush(stdout);
    while (poll(watched, 2, -1) < 0 || watched[0].revents == 0) {
        struct sockaddr_in peer;
        int detail, socket = accept(listener, (struct sockaddr *)&peer, &(socklen_t){sizeof peer});
        if (socket >= 0) {
            qr_status status = qr_hybrid_serve(server, socket, peer.sin_addr.s_addr, &detail);
            if (status != QR_OK) {
                fprintf(stderr, "%s: %s (%d)\n", inet_ntoa(peer.sin_addr), qr_status_name(status),
                        detail);
            }
        }
    }
    return true;
}

int main(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET};
    qr_hybrid_server server = {0};

    json_set_alloc_funcs(qr_heap_alloc, qr_heap_wipe_and_free);
    /* It reads no further than the object's end, which the harness sends with nothing after it. */
    json_t *given = json_loadfd(STDIN_FILENO, JSON_DISABLE_EOF_CHECK, NULL);
    bool is_sound = configure(&server, &address, given);
    json_decref(given);
    is_sound = is_sound && serve(&server, &address);
    qr_kme_close(server.kme);
    wolfSSL_CTX_free(server.first);
    wolfSSL_CTX_free(server.data);
    return !is_sound;
}
