#ifndef STANDIN_ZEPHYR_KERNEL_H
#define STANDIN_ZEPHYR_KERNEL_H

#include <pthread.h>
#include <zephyr/device.h>
#include <zephyr/sys/sys_heap.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))

typedef struct {
    int64_t ticks;
} k_timeout_t;

#define K_NO_WAIT ((k_timeout_t){0})
#define K_FOREVER ((k_timeout_t){-1})
#define K_MSEC(ms) ((k_timeout_t){(int64_t)(ms) * CONFIG_SYS_CLOCK_TICKS_PER_SEC / 1000})

#define sys_clock_hw_cycles_per_sec() (uint32_t)CONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC
uint32_t k_cycle_get_32(void);
int64_t k_uptime_ticks(void);
int64_t k_uptime_get(void);
uint64_t k_ticks_to_cyc_floor64(uint64_t t);
int32_t k_msleep(int32_t ms);

unsigned int irq_lock(void);
void irq_unlock(unsigned int key);
bool k_is_in_isr(void);
bool k_is_pre_kernel(void);

struct k_thread {
    struct _thread_stack_info {
        uintptr_t start;
        size_t size, delta;
    } stack_info;
};
typedef struct k_thread *k_tid_t;
typedef void (*k_thread_entry_t)(void *p1, void *p2, void *p3);

k_tid_t k_current_get(void);
int standin_start_thread(k_thread_entry_t entry);

/* Linux schedules the threads, so priorities mean nothing here. */
#define K_THREAD_DEFINE(name, stack_size, entry, p1, p2, p3, prio, options, delay)                 \
    static int standin_start_##name(void)                                                          \
    {                                                                                              \
        return standin_start_thread(entry);                                                        \
    }                                                                                              \
    SYS_INIT(standin_start_##name, THREADS, prio)

struct k_mutex {
    pthread_mutex_t host;
};

#define K_MUTEX_DEFINE(name) struct k_mutex name = {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP}
int k_mutex_lock(struct k_mutex *mutex, k_timeout_t timeout);
int k_mutex_unlock(struct k_mutex *mutex);

struct k_msgq {
    size_t msg_size;
    uint32_t max_msgs, used_msgs, first;
    char *buffer;
    pthread_cond_t filled;
};

/* Zephyr's is several definitions, so `static` cannot go before it. The assertion sees to that. */
#define K_MSGQ_DEFINE(name, size, most, align)                                                     \
    _Static_assert((size) % (align) == 0, "misaligned messages");                                  \
    struct k_msgq name = {size, most, 0, 0, (char[(size) * (most)]){0}, PTHREAD_COND_INITIALIZER}
int k_msgq_put(struct k_msgq *msgq, const void *data, k_timeout_t timeout);
int k_msgq_get(struct k_msgq *msgq, void *data, k_timeout_t timeout);
void k_msgq_purge(struct k_msgq *msgq);

/* A queue of empty messages. */
struct k_sem {
    struct k_msgq queue;
};

#define K_SEM_DEFINE(name, initial_count, count_limit)                                             \
    struct k_sem name = {{0, count_limit, initial_count, 0, (char[1]){0}, PTHREAD_COND_INITIALIZER}}
int k_sem_take(struct k_sem *sem, k_timeout_t timeout);
void k_sem_give(struct k_sem *sem);

struct k_heap {
    struct sys_heap heap;
};

#endif
