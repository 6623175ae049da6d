#include "commands.h"

const qr_verb qr_application_verbs[] = {
    {"ca", qr_session_load_ca, false},
    {"pin", qr_session_load_pin, false},
    {"configure", qr_session_configure, false},
    {"handshake", qr_trial_handshake, true},
    {"request", qr_trial_request, true},
    {"refill", qr_trial_refill, true},
    {"pool", qr_trial_pool, true},
    {NULL, NULL, false},
};
