#include "retry.h"

enum { LEAST_MS = 200, FIRST_MS = 400, MOST_MS = 4000, MOST_DOUBLINGS = 5, DECAY = 16 };

/* The longest recent silence that ended without a repeat. It outlives sessions, as the path does.
 * A round trip alone would be too short where a large datagram takes longer than that to arrive. */
static uint32_t longest_silence_ms = FIRST_MS / 2;

static uint32_t at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

uint32_t qr_retry_patience_ms(const qr_retry *retry)
{
    uint32_t twice = at_most(2 * longest_silence_ms, MOST_MS);

    return twice > retry->least_ms ? twice : retry->least_ms;
}

void qr_retry_start(qr_retry *retry, uint32_t least_ms, uint32_t now_ms)
{
    *retry = (qr_retry){.least_ms = least_ms != 0 ? least_ms : LEAST_MS, .quiet_since_ms = now_ms};
    retry->due_ms = now_ms + qr_retry_patience_ms(retry);
}

void qr_retry_heard(qr_retry *retry, uint32_t arrived_ms, uint32_t now_ms)
{
    uint32_t silence_ms = at_most(arrived_ms - retry->quiet_since_ms, MOST_MS);

    /* Either the path is slower than we thought or a datagram was lost. Waiting a quarter longer
     * each time finds a slow path, and costs a lossy one little. */
    if (retry->repeats != 0) {
        silence_ms = at_most(silence_ms, qr_retry_patience_ms(retry) * 5 / 8);
    }
    longest_silence_ms -= (longest_silence_ms + DECAY - 1) / DECAY;
    if (silence_ms > longest_silence_ms) {
        longest_silence_ms = silence_ms;
    }
    qr_retry_start(retry, retry->least_ms, now_ms);
}

uint32_t qr_retry_wait_ms(const qr_retry *retry, uint32_t now_ms)
{
    int32_t left = (int32_t)(retry->due_ms - now_ms);

    return left > 0 ? (uint32_t)left : 0;
}

void qr_retry_repeated(qr_retry *retry, uint32_t now_ms)
{
    retry->repeats++;
    retry->due_ms =
        now_ms + (qr_retry_patience_ms(retry) << at_most(retry->repeats, MOST_DOUBLINGS));
}
