/* A ticket in place of a cookie. It shows that its client was here once, and not where it is now,
 * so each ticket gets one such hello, and sessions.c limits what is sent in answer. */
#ifndef QRIG_TICKETS_H
#define QRIG_TICKETS_H

#include <stdbool.h>

/* For the hellos that this thread handles from now on. */
void qr_tickets_may_replace_cookie(bool is_allowed);

#endif
