/* What the primitives image can be asked. docs/firmware.md has the arguments. */
#ifndef QRIG_PRIMITIVES_COMMANDS_H
#define QRIG_PRIMITIVES_COMMANDS_H

#include "agent/application.h"

qr_handler qr_buffers_put;
qr_handler qr_buffers_get;
qr_handler qr_buffers_absorb;
qr_handler qr_buffers_digest;

qr_handler qr_trial_primitive;
qr_handler qr_trial_leakage;

#endif
