/* What an application gives the agent. Each image links exactly one. It also defines
 * qr_application_errors, of qrig/status.h. */
#ifndef QRIG_APPLICATION_H
#define QRIG_APPLICATION_H

#include "line.h"
#include "qrig/status.h"

/* A handler adds its fields to the reply and returns its status. */
typedef qr_status qr_handler(const qr_command *command, qr_reply *reply);

typedef struct {
    const char *verb;
    qr_handler *handler;
    bool is_trial;
} qr_verb;

/* Ends with a NULL verb. */
extern const qr_verb qr_application_verbs[];
/* The command "close", which frees what the application holds. At the end both are NULL. */
qr_handler qr_application_close;

#endif
