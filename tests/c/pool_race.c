/* Threads draw from the pool while signal handlers interrupt them and draw too. Prints every draw.
 */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "qrig/entropy.h"

enum { THREADS = 3, DRAWS_EACH = 2000, INTERRUPTS_WANTED = 200, ROOM = 1 << 20 };

static uint64_t drawn[ROOM];
static atomic_uint count, interrupts, finished;

static void keep(uint64_t value)
{
    unsigned index = count++;

    if (index >= ROOM) {
        abort();
    }
    drawn[index] = value;
}

static void interrupt(int number)
{
    uint64_t value;
    (void)number;

    if (qr_entropy_get_isr((uint8_t *)&value, sizeof value) == sizeof value) {
        keep(value);
        interrupts++;
    }
}

static void *draw(void *unused)
{
    for (int i = 0; i < DRAWS_EACH || interrupts < INTERRUPTS_WANTED; i++) {
        uint64_t value;
        if (qr_entropy_get((uint8_t *)&value, sizeof value) != QR_OK) {
            abort();
        }
        keep(value);
    }
    finished++;
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = interrupt}, NULL);
    for (int i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, draw, NULL);
    }
    for (unsigned turn = 0; finished == 0; turn++) {
        pthread_kill(threads[turn % THREADS], SIGUSR1);
        nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    for (unsigned i = 0; i < count; i++) {
        printf("%016llx\n", (unsigned long long)drawn[i]);
    }
    return 0;
}
