#ifndef STANDIN_ZEPHYR_INIT_H
#define STANDIN_ZEPHYR_INIT_H

struct device;

enum standin_level {
    STANDIN_PRE_KERNEL_1,
    STANDIN_POST_KERNEL,
    STANDIN_APPLICATION,
    STANDIN_THREADS
};

/* Something to start at boot: a function, or a device. */
struct standin_init {
    enum standin_level level;
    int priority, ordinal;
    int (*function)(void);
    const struct device *device;
    struct standin_init *next;
};

void standin_register(struct standin_init *entry);

#define STANDIN_PASTE(a, b) STANDIN_PASTE_(a, b)
#define STANDIN_PASTE_(a, b) a##b

#define STANDIN_INIT(name, ...)                                                                    \
    static struct standin_init STANDIN_PASTE(standin_init_, name);                                 \
    __attribute__((constructor)) static void STANDIN_PASTE(standin_register_, name)(void)          \
    {                                                                                              \
        standin_register(&STANDIN_PASTE(standin_init_, name));                                     \
    }                                                                                              \
    static struct standin_init STANDIN_PASTE(standin_init_, name) = {__VA_ARGS__}

#define SYS_INIT(init_fn, init_level, prio)                                                        \
    STANDIN_INIT(init_fn, .level = STANDIN_##init_level, .priority = prio, .function = init_fn)

#endif
