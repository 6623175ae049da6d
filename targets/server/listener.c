#include "listener.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "identities.h"

/* libcoap keeps a record of each plain client and walks them all for every datagram. They hold
 * nothing that we need, and hundreds of them would show up as a drift in request times. */
enum { PLAIN_CLIENTS_REMEMBERED = 8 };
/* A client that dies half way holds its place for 30 seconds. With libcoap's default of 100, one
 * failing cell would lock the next ones out. */
enum { MOST_HANDSHAKES = 1000 };

static coap_dtls_key_t *choose_identity(const char *server_name, void *unused)
{
    (void)unused;
    return qr_identities_find(server_name);
}

static int restrict_groups(void *ssl, coap_dtls_pki_t *setup)
{
    qr_listener_config *config = setup->cn_call_back_arg;
    return config->group_count == 0 ||
           wolfSSL_set_groups(ssl, config->groups, config->group_count) == WOLFSSL_SUCCESS;
}

static bool enable_dtls(coap_context_t *context, const qr_listener_config *config)
{
    coap_dtls_pki_t setup = {
        .version = COAP_DTLS_PKI_SETUP_VERSION,
        .validate_sni_call_back = choose_identity,
        .additional_tls_setup_call_back = restrict_groups,
        .cn_call_back_arg = (void *)config,
        .pki_key = *qr_identities_find(""),
    };
    coap_context_set_max_handshake_sessions(context, MOST_HANDSHAKES);
    return coap_context_set_pki(context, &setup);
}

static bool parse_address(const char *host, const char *port, coap_address_t *address)
{
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                   .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found;
    int error = getaddrinfo(host, port, &hints, &found);

    if (error != 0) {
        fprintf(stderr, "cannot listen on %s port %s: %s\n", host, port, gai_strerror(error));
        return false;
    }
    coap_address_init(address);
    address->size = found->ai_addrlen;
    memcpy(&address->addr, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

bool qr_listener_open(qr_listener *listener, const qr_listener_config *config, const char *port,
                      coap_proto_t protocol)
{
    coap_address_t address;

    if (!parse_address(config->address, port, &address)) {
        return false;
    }
    listener->context = coap_new_context(NULL);
    if (listener->context == NULL || !qr_resources_add(listener->context, config->source) ||
        (protocol == COAP_PROTO_DTLS && !enable_dtls(listener->context, config))) {
        fputs("cannot set up libcoap\n", stderr);
        return false;
    }
    if (protocol == COAP_PROTO_UDP) {
        coap_context_set_max_idle_sessions(listener->context, PLAIN_CLIENTS_REMEMBERED);
    }
    coap_endpoint_t *endpoint = coap_new_endpoint(listener->context, &address, protocol);
    if (endpoint == NULL) {
        fprintf(stderr, "cannot listen on %s port %s\n", config->address, port);
        return false;
    }
    if (config->mtu != 0) {
        coap_endpoint_set_default_mtu(endpoint, config->mtu);
    }
    /* "ADDRESS:PORT PROTOCOL" is the only public account of the port that was bound. */
    return sscanf(strrchr(coap_endpoint_str(endpoint), ':'), ":%u", &listener->port) == 1;
}

void qr_listener_close(qr_listener *listener)
{
    coap_free_context(listener->context);
    listener->context = NULL;
}
