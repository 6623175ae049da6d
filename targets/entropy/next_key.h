/* An ML-KEM key that was made while the device had nothing to do. */
#ifndef QRIG_NEXT_KEY_H
#define QRIG_NEXT_KEY_H

#include "qrig/client.h"

/* The next key that wolfSSL asks for is this one, if it is of that kind. It may be NULL. */
void qr_next_key_offer(qr_next_key *next);

#endif
