#ifndef QRIG_AGENT_H
#define QRIG_AGENT_H

/* Greets the harness, then runs its commands until the console closes. */
void qr_agent_run(void);

#endif
