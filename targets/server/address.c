#include "address.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool qr_address_parse(qr_address *address, const char *host, const char *port)
{
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                   .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found;

    if (getaddrinfo(host, port, &hints, &found) != 0) {
        return false;
    }
    *address = (qr_address){.size = found->ai_addrlen};
    memcpy(&address->v6, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

unsigned qr_address_port(const qr_address *address)
{
    return ntohs(address->any.sa_family == AF_INET ? address->v4.sin_port : address->v6.sin6_port);
}

int qr_bind_alone(qr_address *address, const char *host, const char *port, int type)
{
    if (!qr_address_parse(address, host, port)) {
        fprintf(stderr, "cannot listen on %s port %s: it is not an address\n", host, port);
        return -1;
    }
    int descriptor = socket(address->any.sa_family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* For TCP this only lets a restart go ahead. For UDP it would share the port. */
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){type == SOCK_STREAM}, sizeof(int));
    if (address->any.sa_family == AF_INET6) {
        setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    }
    if (descriptor < 0 || bind(descriptor, &address->any, address->size) != 0 ||
        getsockname(descriptor, &address->any, &address->size) != 0) {
        fprintf(stderr, "%m: cannot listen on %s port %s\n", host, port);
        if (descriptor >= 0) {
            close(descriptor);
        }
        return -1;
    }
    return descriptor;
}
