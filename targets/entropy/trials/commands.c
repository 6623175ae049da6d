#include "commands.h"

const qr_verb qr_application_verbs[] = {
    {"ca", qr_session_load_ca, false},
    {"pin", qr_session_load_pin, false},
#if defined(QR_WITH_MUTUAL) || defined(QR_WITH_PSK)
    {"client", qr_credentials_load_chain, false},
    {"secret", qr_credentials_load_secret, false},
    {"unseal", qr_credentials_unseal, false},
#endif
    {"marker", qr_marker_open, false},
    {"configure", qr_session_configure, false},
    {"handshake", qr_trial_handshake, true},
    {"key-ahead", qr_trial_key_ahead, true},
    {"request", qr_trial_request, true},
    {"refill", qr_trial_refill, true},
    {"pool", qr_trial_pool, true},
    {NULL, NULL, false},
};
