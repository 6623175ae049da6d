#include "health.h"

#include <math.h>

/* The smallest k with P(X > k) <= alpha, for a binomial X: the standard's CRITBINOM(n, p, 1 -
 * alpha). Summed from the tail, since 1 - alpha rounds badly. */
static unsigned critical_binomial(unsigned n, double p, double alpha)
{
    double log_term = n * log(p), tail = 0;

    for (unsigned k = n; k > 0; k--) {
        tail += exp(log_term);
        if (tail > alpha) {
            return k;
        }
        log_term += log((double)k / (n - k + 1)) + log1p(-p) - log(p);
    }
    return 0;
}

qr_cutoffs qr_health_cutoffs(double claim, unsigned alarm_bits)
{
    double p = exp2(-claim), alpha = exp2(-(double)alarm_bits);

    return (qr_cutoffs){
        .repetition = 1 + (unsigned)ceil(alarm_bits / claim),
        .proportion = 1 + critical_binomial(QR_PROPORTION_WINDOW, p, alpha),
        .frequency = 1 + critical_binomial(QR_CHUNK_BYTES, p, alpha / 256),
    };
}

const char *qr_health_test(qr_health *health, const uint8_t chunk[QR_CHUNK_BYTES])
{
    uint16_t counts[256] = {0};
    uint8_t last = health->last;
    unsigned run = health->run;

    for (const uint8_t *window = chunk; window < chunk + QR_CHUNK_BYTES;
         window += QR_PROPORTION_WINDOW) {
        unsigned before = counts[window[0]];

        for (size_t i = 0; i < QR_PROPORTION_WINDOW; i++) {
            run = window[i] == last ? run + 1 : 1;
            last = window[i];
            counts[last]++;
            if (run >= health->cutoffs.repetition) {
                return "repetition count";
            }
        }
        if (counts[window[0]] - before >= health->cutoffs.proportion) {
            return "adaptive proportion";
        }
    }
    health->last = last;
    health->run = run;
    /* The test above watches one value a window, and so can miss a bias for many windows. */
    for (size_t value = 0; value < 256; value++) {
        if (counts[value] >= health->cutoffs.frequency) {
            return "frequency";
        }
    }
    return NULL;
}
