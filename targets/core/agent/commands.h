/* What the agent can be asked. Each handler adds its fields to the reply and returns its status. */
#ifndef QRIG_COMMANDS_H
#define QRIG_COMMANDS_H

#include "line.h"
#include "qrig/status.h"

typedef qr_status qr_handler(const qr_command *command, qr_reply *reply);

qr_handler qr_session_load_ca;
qr_handler qr_session_load_pin;
qr_handler qr_session_configure;
qr_handler qr_session_close;

qr_handler qr_board_join;
qr_handler qr_board_link;
qr_handler qr_board_reboot;

qr_handler qr_trial_handshake;
qr_handler qr_trial_request;
qr_handler qr_trial_refill;
qr_handler qr_trial_pool;

#endif
