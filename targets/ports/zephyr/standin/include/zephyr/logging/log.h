#ifndef STANDIN_ZEPHYR_LOGGING_LOG_H
#define STANDIN_ZEPHYR_LOGGING_LOG_H

enum { LOG_LEVEL_ERR = 1, LOG_LEVEL_WRN, LOG_LEVEL_INF };

__attribute__((format(printf, 3, 4))) void standin_log(int level, const char *module,
                                                       const char *format, ...);

#define LOG_MODULE_REGISTER(name, level) static const char standin_module[] = #name
#define LOG_ERR(...) standin_log(LOG_LEVEL_ERR, standin_module, __VA_ARGS__)
#define LOG_WRN(...) standin_log(LOG_LEVEL_WRN, standin_module, __VA_ARGS__)
#define LOG_INF(...) standin_log(LOG_LEVEL_INF, standin_module, __VA_ARGS__)

#endif
