/* What stands between the agent and a user's code: function.c, or scheme.c for a PQClean folder. */
#ifndef QRIG_DRIVER_H
#define QRIG_DRIVER_H

#include <setjmp.h>

#include "agent/burst.h"

enum { QR_SET_UP_FAILED = QR_FIRST_OWN_ERROR, QR_EXITED };

/* Reads the command's own arguments, and measures a burst of this many samples. */
QR_MUST_CHECK qr_status qr_driver_measure(const qr_command *command, uint64_t burst,
                                          qr_reply *reply);
void qr_driver_close(void);
/* Has the linker keep all of libc.c in every image, so that none of it counts as the user's code.
 */
void qr_keep_stand_ins(void);

/* Names the step that is running. A reply that is not ok says which one it was. */
extern const char *volatile qr_step;
/* Where the code's call of exit() comes out. */
extern jmp_buf qr_on_exit;

#endif
