#ifndef QRIG_ADDRESS_H
#define QRIG_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    socklen_t size;
} qr_address;

/* Both must be numeric. */
bool qr_address_parse(qr_address *address, const char *host, const char *port);
unsigned qr_address_port(const qr_address *address);
/* A socket that has this address to itself, and the address with any port 0 replaced. Says why on
 * standard error, and returns -1, if it cannot. */
int qr_bind_alone(qr_address *address, const char *host, const char *port, int type);

#endif
