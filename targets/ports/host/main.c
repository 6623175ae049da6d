/* The agent as a Linux process: qrig-agent [HEAP_BYTES]. Its console is standard input and output.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "host.h"
#include "qrig/agent.h"
#include "qrig/port.h"

/* How much of the stack is painted before each span. Painting more would flush the caches. */
#if defined(QR_STACK_BYTES)
enum { WATCHED_STACK_BYTES = QR_STACK_BYTES };
#elif defined(__SANITIZE_ADDRESS__)
enum { WATCHED_STACK_BYTES = 128 * 1024 };
#else
enum { WATCHED_STACK_BYTES = 24 * 1024 };
#endif

enum { SPARE_STACK_BYTES = 8 << 20 };

static uintptr_t stack_top;

void qr_port_stack_bounds(uintptr_t *low, uintptr_t *high)
{
    *high = stack_top;
    *low = stack_top - WATCHED_STACK_BYTES;
}

/* A thread's stack is mapped whole, unlike the main one's, so it can be painted ahead of use. */
static void *agent_thread(void *unused)
{
    stack_top = (uintptr_t)__builtin_frame_address(0);
    qr_agent_run();
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    pthread_attr_t attributes;
    char *rest = "";

    if (argc > 1) {
        qr_host_heap_limit = strtoul(argv[1], &rest, 10);
    }
    if (argc > 2 || *rest != '\0') {
        fputs("usage: qrig-agent [HEAP_BYTES]\n", stderr);
        return 2;
    }
    return pthread_attr_init(&attributes) != 0 ||
           pthread_attr_setstacksize(&attributes, WATCHED_STACK_BYTES + SPARE_STACK_BYTES) != 0 ||
           pthread_create(&thread, &attributes, agent_thread, NULL) != 0 ||
           pthread_join(thread, NULL) != 0;
}
