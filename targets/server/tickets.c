#include "tickets.h"

#include <pthread.h>
#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/internal.h>

#include "identities.h"
#include "monotonic.h"

/* A Bloom filter for this lifetime of tickets, and one for the last. One that is mistaken, as a
 * crowded one is, costs a client only the cookie's round trip. */
enum { FILTER_BITS = 1 << 23, MARKS = 3, LIFETIME_MS = 1000 * (SESSION_TICKET_HINT_DEFAULT + 60) };

static uint8_t filters[2][FILTER_BITS / 8];
static uint64_t period;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool may_replace_cookie;

void qr_tickets_may_replace_cookie(bool is_allowed)
{
    may_replace_cookie = is_allowed;
}

/* Its IV is ours, random and authenticated, so it needs no hashing. */
static bool is_first_use(const ExternalTicket *ticket)
{
    uint64_t now = qr_now_ms() / LIFETIME_MS;
    uint32_t marks[MARKS];
    bool is_in[2] = {true, true};

    _Static_assert(sizeof marks <= sizeof ticket->iv, "each mark has bytes of its own");
    memcpy(marks, ticket->iv, sizeof marks);
    pthread_mutex_lock(&mutex);
    if (now != period) {
        period = now;
        memset(filters[now % 2], 0, sizeof *filters);
    }
    for (int i = 0; i < MARKS; i++) {
        uint32_t at = marks[i] % FILTER_BITS / 8, bit = 1u << marks[i] % 8;
        is_in[0] &= (filters[0][at] & bit) != 0;
        is_in[1] &= (filters[1][at] & bit) != 0;
        filters[now % 2][at] |= (uint8_t)bit;
    }
    pthread_mutex_unlock(&mutex);
    return !is_in[0] && !is_in[1];
}

int __real_DoClientTicket_ex(const WOLFSSL *ssl, PreSharedKey *psk, int keeps_session);
int __wrap_DoClientTicket_ex(const WOLFSSL *ssl, PreSharedKey *psk, int keeps_session);

/* Each identity has its own ticket key, and none is chosen until the hello is admitted. The
 * handshake then opens the ticket again, with that identity's key alone. */
static int open_with_any_key(WOLFSSL *ssl, PreSharedKey *psk, int keeps_session)
{
    WOLFSSL_CTX *own = ssl->ctx;
    int verdict = WOLFSSL_TICKET_RET_REJECT;

    for (size_t i = 0;
         verdict == WOLFSSL_TICKET_RET_REJECT && (ssl->ctx = qr_identities_context(i)) != NULL;
         i++) {
        verdict = __real_DoClientTicket_ex(ssl, psk, keeps_session);
    }
    ssl->ctx = own;
    return verdict;
}

/* The linker sends each ticket here. wolfSSL's own switch would spare every replay the cookie, and
 * anyone who knows the name of a pre-shared key. */
int __wrap_DoClientTicket_ex(const WOLFSSL *ssl, PreSharedKey *psk, int keeps_session)
{
    if (ssl->options.dtlsStateful) {
        return __real_DoClientTicket_ex(ssl, psk, keeps_session);
    }
    int verdict = open_with_any_key((WOLFSSL *)ssl, psk, keeps_session);
    if (verdict == WOLFSSL_TICKET_RET_OK && may_replace_cookie &&
        is_first_use((const ExternalTicket *)psk->identity)) {
        wolfSSL_dtls13_no_hrr_on_resume((WOLFSSL *)ssl, 1);
    }
    return verdict;
}
