/* port.h for a Linux process. */
#include "qrig/port.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "host.h"

size_t qr_host_heap_limit = SIZE_MAX;

static int udp = -1;
static size_t heap_used;
static pthread_mutex_t pool_mutex = PTHREAD_MUTEX_INITIALIZER;
static bool irq_held;
static _Thread_local sigset_t signals_before_irq_lock;

uint64_t qr_port_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

uint64_t qr_port_instructions(void)
{
    return 0;
}

size_t qr_port_console_read(char *buffer, size_t capacity)
{
    ssize_t length = TEMP_FAILURE_RETRY(read(STDIN_FILENO, buffer, capacity));
    return length < 0 ? 0 : (size_t)length;
}

void qr_port_console_write(const char *text, size_t length)
{
    while (length > 0) {
        ssize_t written = TEMP_FAILURE_RETRY(write(STDOUT_FILENO, text, length));
        if (written < 0) {
            return;
        }
        text += written;
        length -= (size_t)written;
    }
}

static int length_or_error(ssize_t result)
{
    if (result >= 0) {
        return (int)result;
    }
    return errno == ECONNREFUSED || errno == EHOSTUNREACH || errno == ENETUNREACH
               ? QR_PORT_UNREACHABLE
               : QR_PORT_FAILED;
}

bool qr_port_udp_open(const qr_endpoint *peer)
{
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons(peer->port)};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(peer->port)};
    struct sockaddr *address = peer->is_ipv6 ? (struct sockaddr *)&v6 : (struct sockaddr *)&v4;

    memcpy(&v4.sin_addr, peer->address, sizeof peer->address);
    memcpy(&v6.sin6_addr, peer->address6, sizeof peer->address6);
    udp = socket(address->sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return udp >= 0 && connect(udp, address, peer->is_ipv6 ? sizeof v6 : sizeof v4) == 0;
}

int qr_port_udp_send(const uint8_t *datagram, size_t length)
{
    return length_or_error(send(udp, datagram, length, 0));
}

bool qr_port_udp_wait(uint32_t timeout_ms)
{
    return poll(&(struct pollfd){.fd = udp, .events = POLLIN}, 1, (int)timeout_ms) > 0;
}

int qr_port_udp_receive(uint8_t *buffer, size_t capacity)
{
    return length_or_error(recv(udp, buffer, capacity, 0));
}

void qr_port_udp_close(void)
{
    if (udp >= 0) {
        close(udp);
    }
    udp = -1;
}

int qr_port_random(uint8_t *buffer, size_t length)
{
    return TEMP_FAILURE_RETRY(getrandom(buffer, length, 0)) == (ssize_t)length ? 8 * (int)length
                                                                               : QR_PORT_FAILED;
}

void *qr_port_alloc(size_t size)
{
    void *block = size > qr_host_heap_limit - heap_used ? NULL : malloc(size);

    if (block != NULL) {
        heap_used += size;
    }
    return block;
}

void qr_port_free(void *block, size_t size)
{
    heap_used -= size;
    free(block);
}

size_t qr_port_take_heap_needed(void)
{
    return 0;
}

void qr_port_lock(void)
{
    pthread_mutex_lock(&pool_mutex);
}

void qr_port_unlock(void)
{
    pthread_mutex_unlock(&pool_mutex);
}

/* A process's interrupts are its signals. */
unsigned qr_port_irq_lock(void)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &signals_before_irq_lock);
    while (__atomic_test_and_set(&irq_held, __ATOMIC_ACQUIRE)) {
    }
    return 0;
}

void qr_port_irq_unlock(unsigned key)
{
    (void)key;
    __atomic_clear(&irq_held, __ATOMIC_RELEASE);
    pthread_sigmask(SIG_SETMASK, &signals_before_irq_lock, NULL);
}
