/* Threads and what they wait on. Blocking where Zephyr forbids it is a fatal error. */
#include <errno.h>
#include <string.h>
#include <zephyr/kernel.h>

#include "standin.h"

enum { STACK_OVERFLOW = 2, KERNEL_PANIC = 4 };
#define SENTINEL 0xf0f0f0f0u

struct k_heap _system_heap = {{.init_bytes = CONFIG_HEAP_MEM_POOL_SIZE}};

static pthread_mutex_t interrupts = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t queues = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool started;
static struct k_msgq *main_waits_on;
static _Thread_local bool in_interrupt, is_main;
static _Thread_local struct k_thread current;

void standin_start_kernel(void)
{
    started = true;
}

bool k_is_pre_kernel(void)
{
    return !started;
}

bool k_is_in_isr(void)
{
    return in_interrupt;
}

unsigned int irq_lock(void)
{
    return (unsigned)pthread_mutex_lock(&interrupts);
}

void irq_unlock(unsigned int key)
{
    (void)key;
    pthread_mutex_unlock(&interrupts);
}

void standin_run_as_interrupt(void (*handler)(void))
{
    unsigned key = irq_lock();

    in_interrupt = true;
    handler();
    in_interrupt = false;
    irq_unlock(key);
}

static void *run_thread(void *entry)
{
    ((k_thread_entry_t)entry)(NULL, NULL, NULL);
    return NULL;
}

int standin_start_thread(k_thread_entry_t entry)
{
    pthread_t thread;

    return -pthread_create(&thread, NULL, run_thread, (void *)entry);
}

k_tid_t k_current_get(void)
{
    return &current;
}

/* Main's stack is the top of a much larger one. It is doubled, because words are. */
__attribute__((noinline)) int standin_run_main(int (*entry)(void))
{
    current.stack_info.size = 2 * CONFIG_MAIN_STACK_SIZE;
    current.stack_info.start = (uintptr_t)__builtin_frame_address(0) - current.stack_info.size;
    *(volatile uint32_t *)current.stack_info.start = SENTINEL;
    is_main = true;
    return entry();
}

static void prepare_to_block(void)
{
    if (in_interrupt || !started) {
        standin_fatal_error(KERNEL_PANIC, "Kernel panic");
    }
    if (is_main && *(volatile uint32_t *)current.stack_info.start != SENTINEL) {
        standin_fatal_error(STACK_OVERFLOW, "Stack overflow");
    }
}

int k_mutex_lock(struct k_mutex *mutex, k_timeout_t timeout)
{
    (void)timeout;
    prepare_to_block();
    return -pthread_mutex_lock(&mutex->host);
}

int k_mutex_unlock(struct k_mutex *mutex)
{
    return -pthread_mutex_unlock(&mutex->host);
}

static char *slot(struct k_msgq *msgq, uint32_t index)
{
    return msgq->buffer + (msgq->first + index) % msgq->max_msgs * msgq->msg_size;
}

int k_msgq_put(struct k_msgq *msgq, const void *data, k_timeout_t timeout)
{
    (void)timeout;
    pthread_mutex_lock(&queues);
    bool has_room = msgq->used_msgs < msgq->max_msgs;
    if (has_room) {
        memcpy(slot(msgq, msgq->used_msgs++), data, msgq->msg_size);
        pthread_cond_signal(&msgq->filled);
    }
    pthread_mutex_unlock(&queues);
    return has_room ? 0 : -ENOMSG;
}

static void wait_for_message(struct k_msgq *msgq, k_timeout_t timeout)
{
    int64_t end_ns =
        standin_host_ns() + timeout.ticks * (1000000000 / CONFIG_SYS_CLOCK_TICKS_PER_SEC);
    struct timespec end = {end_ns / 1000000000, end_ns % 1000000000};
    int expired = timeout.ticks == 0;

    while (msgq->used_msgs == 0 && !expired) {
        if (is_main) {
            main_waits_on = msgq;
        }
        expired = timeout.ticks < 0
                      ? pthread_cond_wait(&msgq->filled, &queues)
                      : pthread_cond_clockwait(&msgq->filled, &queues, CLOCK_MONOTONIC, &end);
        if (is_main) {
            main_waits_on = NULL;
        }
    }
}

int k_msgq_get(struct k_msgq *msgq, void *data, k_timeout_t timeout)
{
    if (timeout.ticks != 0) {
        prepare_to_block();
    }
    pthread_mutex_lock(&queues);
    wait_for_message(msgq, timeout);
    bool has_message = msgq->used_msgs > 0;
    if (has_message) {
        memcpy(data, slot(msgq, 0), msgq->msg_size);
        msgq->first = (msgq->first + 1) % msgq->max_msgs;
        msgq->used_msgs--;
    }
    pthread_mutex_unlock(&queues);
    return has_message ? 0 : timeout.ticks == 0 ? -ENOMSG : -EAGAIN;
}

void k_msgq_purge(struct k_msgq *msgq)
{
    pthread_mutex_lock(&queues);
    msgq->used_msgs = 0;
    pthread_mutex_unlock(&queues);
}

bool standin_is_idle(void)
{
    pthread_mutex_lock(&queues);
    bool idle = main_waits_on != NULL && main_waits_on->used_msgs == 0;
    pthread_mutex_unlock(&queues);
    return idle;
}

int k_sem_take(struct k_sem *sem, k_timeout_t timeout)
{
    return k_msgq_get(&sem->queue, &(char){0}, timeout);
}

void k_sem_give(struct k_sem *sem)
{
    k_msgq_put(&sem->queue, "", K_NO_WAIT);
}

int sys_heap_runtime_stats_get(struct sys_heap *heap, struct sys_memory_stats *stats)
{
    size_t allocated = MIN(heap->standin_allocated, heap->init_bytes);

    *stats = (struct sys_memory_stats){heap->init_bytes - allocated, allocated, allocated};
    return 0;
}
