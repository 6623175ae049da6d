#include "places.h"

#include <search.h>
#include <stdlib.h>

#include "monotonic.h"

/* Long enough for a monitor's next visit. */
enum { SHORTAGE_SHOWN_MS = 60000 };

typedef struct qr_holder {
    qr_client client;
    unsigned held;
} qr_holder;

static int by_client(const void *one, const void *other)
{
    const qr_client *a = &((const qr_holder *)one)->client;
    const qr_client *b = &((const qr_holder *)other)->client;

    return a->family != b->family ? a->family - b->family
                                  : (a->address > b->address) - (a->address < b->address);
}

static qr_holder *hold(qr_places *places, const struct sockaddr *client)
{
    qr_holder *fresh = malloc(sizeof *fresh), **found = NULL;

    if (fresh != NULL) {
        *fresh = (qr_holder){.client = qr_client_of(client)};
        found = tsearch(fresh, &places->holders, by_client);
    }
    if (found == NULL || *found != fresh) {
        free(fresh);
    }
    if (found == NULL) {
        return NULL;
    }
    (*found)->held++;
    return *found;
}

static void let_go(qr_places *places, qr_holder *holder)
{
    if (--holder->held == 0) {
        tdelete(holder, &places->holders, by_client);
        free(holder);
    }
}

static void vacate(qr_places *places, qr_place *place)
{
    TAILQ_REMOVE(&places->all, place, link);
    let_go(places, place->holder);
    place->holder = NULL;
    places->taken--;
}

static bool goes_before(const qr_place *one, const qr_place *other)
{
    return one->holder->held != other->holder->held ? one->holder->held > other->holder->held
                                                    : one->heard_ms < other->heard_ms;
}

/* The newcomer's count includes the place that it wants, so two never trade one for ever. */
static bool make_way(qr_places *places, const qr_holder *newcomer)
{
    uint64_t now = qr_now_ms();
    qr_place *chosen = NULL;

    for (qr_place *each = TAILQ_FIRST(&places->all); each != NULL; each = TAILQ_NEXT(each, link)) {
        bool may_go =
            each->holder->held > newcomer->held || each->heard_ms + places->idle_ms <= now;
        if (may_go && (chosen == NULL || goes_before(each, chosen))) {
            chosen = each;
        }
    }
    if (chosen == NULL) {
        places->refused_ms = now;
        return false;
    }
    vacate(places, chosen);
    places->displaced++;
    places->evict(chosen);
    return true;
}

void qr_places_init(qr_places *places, unsigned most, unsigned idle_ms, qr_eviction *evict)
{
    *places = (qr_places){.most = most, .idle_ms = idle_ms, .evict = evict};
    pthread_mutex_init(&places->mutex, NULL);
    TAILQ_INIT(&places->all);
}

bool qr_places_take(qr_places *places, qr_place *place, const struct sockaddr *client)
{
    pthread_mutex_lock(&places->mutex);
    qr_holder *holder = hold(places, client);
    bool is_granted = holder != NULL && (places->taken < places->most || make_way(places, holder));

    place->holder = is_granted ? holder : NULL;
    if (is_granted) {
        qr_place_renew(place);
        TAILQ_INSERT_TAIL(&places->all, place, link);
        places->taken++;
    } else if (holder != NULL) {
        let_go(places, holder);
    }
    pthread_mutex_unlock(&places->mutex);
    return is_granted;
}

void qr_places_leave(qr_places *places, qr_place *place)
{
    pthread_mutex_lock(&places->mutex);
    if (place->holder != NULL) {
        vacate(places, place);
    }
    pthread_mutex_unlock(&places->mutex);
}

void qr_place_renew(qr_place *place)
{
    place->heard_ms = qr_now_ms();
}

void qr_places_expire(qr_places *places, unsigned silent_ms)
{
    uint64_t now = qr_now_ms();

    pthread_mutex_lock(&places->mutex);
    for (qr_place *each = TAILQ_FIRST(&places->all), *next; each != NULL; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->heard_ms + silent_ms <= now) {
            vacate(places, each);
            places->expired++;
            places->evict(each);
        }
    }
    pthread_mutex_unlock(&places->mutex);
}

bool qr_places_are_short(const qr_places *places)
{
    uint64_t refused = places->refused_ms;

    return refused != 0 && qr_now_ms() < refused + SHORTAGE_SHOWN_MS;
}
