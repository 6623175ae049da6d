/* Token buckets for each client address. Any thread may call these. */
#ifndef QRIG_LIMITER_H
#define QRIG_LIMITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>

typedef struct {
    unsigned per_second; /* zero for no limit */
    bool covers_loopback;
} qr_rate;

typedef struct {
    uint64_t address;
    int family;
} qr_client;

typedef struct qr_limiter qr_limiter;

/* A client may save up two seconds' worth, and always enough for the largest request. */
qr_limiter *qr_limiter_new(qr_rate requests, qr_rate bytes, size_t largest_request);
void qr_limiter_free(qr_limiter *limiter);
/* Charges the client and returns zero, or returns the seconds that it must wait.
 *
 * An address that may be forged has buckets of its own, or anyone could use up its owner's. */
unsigned qr_limiter_charge(qr_limiter *limiter, const struct sockaddr *client, bool may_be_forged,
                           unsigned requests, size_t bytes);
/* An IPv6 host has a whole /64 to choose its address from. */
qr_client qr_client_of(const struct sockaddr *client);
bool qr_is_loopback(const struct sockaddr *address);

#endif
