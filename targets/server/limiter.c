#include "limiter.h"

#include <math.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "monotonic.h"
#include "source.h"

/* The table is fixed, so that no number of clients makes it grow. */
enum { SET_BITS = 11, WAYS = 8, BURST_SECONDS = 2 };
enum { REQUESTS, BYTES, MEASURES };
enum { UNUSED, IPV4, IPV6 };

typedef struct {
    qr_client key;
    uint64_t updated_ms;
    double spent[MEASURES];
} bucket;

struct qr_limiter {
    qr_rate rates[MEASURES];
    double bursts[MEASURES];
    uint64_t multiplier; /* secret, so that nobody can aim at another's set */
    pthread_mutex_t mutex;
    bucket tables[2][1 << SET_BITS][WAYS];
};

qr_client qr_client_of(const struct sockaddr *client)
{
    qr_client key = {.family = IPV4};

    if (client->sa_family == AF_INET) {
        memcpy(&key.address, &((const struct sockaddr_in *)client)->sin_addr, 4);
        return key;
    }
    const struct in6_addr *address = &((const struct sockaddr_in6 *)client)->sin6_addr;
    if (IN6_IS_ADDR_V4MAPPED(address)) {
        memcpy(&key.address, address->s6_addr + 12, 4);
    } else {
        key.family = IPV6;
        memcpy(&key.address, address->s6_addr, 8);
    }
    return key;
}

bool qr_is_loopback(const struct sockaddr *address)
{
    qr_client key = qr_client_of(address);

    return key.family == IPV4
               ? *(const uint8_t *)&key.address == IN_LOOPBACKNET
               : IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

qr_limiter *qr_limiter_new(qr_rate requests, qr_rate bytes, size_t largest_request)
{
    qr_limiter *limiter = calloc(1, sizeof *limiter);

    if (limiter == NULL ||
        !qr_system_take((uint8_t *)&limiter->multiplier, sizeof limiter->multiplier)) {
        free(limiter);
        return NULL;
    }
    limiter->multiplier |= 1;
    limiter->rates[REQUESTS] = requests;
    limiter->rates[BYTES] = bytes;
    limiter->bursts[REQUESTS] = (double)BURST_SECONDS * requests.per_second;
    limiter->bursts[BYTES] =
        fmax((double)BURST_SECONDS * bytes.per_second, (double)largest_request);
    pthread_mutex_init(&limiter->mutex, NULL);
    return limiter;
}

void qr_limiter_free(qr_limiter *limiter)
{
    free(limiter);
}

/* A newcomer takes the place of whoever in its set was seen longest ago. */
static bucket *bucket_of(qr_limiter *limiter, qr_client key, bool may_be_forged)
{
    bucket *set =
        limiter->tables[may_be_forged][key.address * limiter->multiplier >> (64 - SET_BITS)];
    bucket *oldest = set;

    for (bucket *each = set; each < set + WAYS; each++) {
        if (each->key.family == key.family && each->key.address == key.address) {
            return each;
        }
        oldest = each->updated_ms < oldest->updated_ms ? each : oldest;
    }
    *oldest = (bucket){.key = key};
    return oldest;
}

unsigned qr_limiter_charge(qr_limiter *limiter, const struct sockaddr *client, bool may_be_forged,
                           unsigned requests, size_t bytes)
{
    const double costs[MEASURES] = {[REQUESTS] = requests, [BYTES] = (double)bytes};
    bool is_loopback = qr_is_loopback(client);
    double rates[MEASURES], wait = 0;

    for (int i = 0; i < MEASURES; i++) {
        bool applies = !is_loopback || limiter->rates[i].covers_loopback;
        rates[i] = applies ? limiter->rates[i].per_second : 0;
    }
    if (rates[REQUESTS] == 0 && rates[BYTES] == 0) {
        return 0;
    }
    pthread_mutex_lock(&limiter->mutex);
    bucket *own = bucket_of(limiter, qr_client_of(client), may_be_forged);
    uint64_t now = qr_now_ms();
    for (int i = 0; i < MEASURES; i++) {
        own->spent[i] = fmax(0, own->spent[i] - rates[i] * (double)(now - own->updated_ms) / 1000);
        if (rates[i] > 0) {
            wait = fmax(wait, (own->spent[i] + costs[i] - limiter->bursts[i]) / rates[i]);
        }
    }
    own->updated_ms = now;
    for (int i = 0; i < MEASURES && wait == 0; i++) {
        own->spent[i] += rates[i] > 0 ? costs[i] : 0;
    }
    pthread_mutex_unlock(&limiter->mutex);
    return (unsigned)ceil(wait);
}
