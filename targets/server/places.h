/* A limited number of places, for DTLS sessions or HTTP connections. Any thread may call these.
 *
 * While some are free, a client may take any number, since one address can hide a whole fleet.
 * After that a newcomer takes the place of one that is idle or over its client's equal share. */
#ifndef QRIG_PLACES_H
#define QRIG_PLACES_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "limiter.h"

/* The first member of whatever holds it. */
typedef struct qr_place {
    TAILQ_ENTRY(qr_place) link;
    struct qr_holder *holder; /* NULL once the place is lost */
    _Atomic uint64_t heard_ms;
} qr_place;

/* Called with the lock held, on any thread, so it only sets the closing in motion. */
typedef void qr_eviction(qr_place *place);

typedef struct {
    unsigned most, idle_ms;
    qr_eviction *evict;
    pthread_mutex_t mutex;
    TAILQ_HEAD(, qr_place) all;
    void *holders;

    _Atomic unsigned taken;
    _Atomic uint64_t displaced, expired, refused_ms;
} qr_places;

void qr_places_init(qr_places *places, unsigned most, unsigned idle_ms, qr_eviction *evict);
bool qr_places_take(qr_places *places, qr_place *place, const struct sockaddr *client);
/* Also for a place that was lost. After this it may be freed. */
void qr_places_leave(qr_places *places, qr_place *place);
/* Its client has sent a whole message. */
void qr_place_renew(qr_place *place);
/* Evicts all that have not been renewed for this long. */
void qr_places_expire(qr_places *places, unsigned silent_ms);
/* Whether anyone found no place in the last minute. */
bool qr_places_are_short(const qr_places *places);

#endif
