/* Messages that clients can cause, and so must not be able to fill a disk with. */
#ifndef QRIG_LOG_H
#define QRIG_LOG_H

#include <stdbool.h>

void qr_log_start(bool is_verbose);
/* A whole line, with its newline. It is left out if this minute has had its share. */
void qr_log(const char *line);
/* Call it now and then. After each minute, and at the end, it says how many were left out. */
void qr_log_sum_up(bool is_the_end);

#endif
