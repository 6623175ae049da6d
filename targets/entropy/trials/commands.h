/* What the entropy client can be asked. */
#ifndef QRIG_COMMANDS_H
#define QRIG_COMMANDS_H

#include "agent/marker.h"

qr_handler qr_session_load_ca;
qr_handler qr_session_load_pin;
qr_handler qr_session_configure;

qr_handler qr_credentials_load_chain;
qr_handler qr_credentials_load_secret;
qr_handler qr_credentials_unseal;

qr_handler qr_trial_handshake;
qr_handler qr_trial_key_ahead;
qr_handler qr_trial_request;
qr_handler qr_trial_refill;
qr_handler qr_trial_pool;

#endif
