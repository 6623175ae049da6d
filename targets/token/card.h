/* The token's commands, and who may give each. docs/token.md lists them. */
#ifndef QRIG_CARD_H
#define QRIG_CARD_H

#include "apdu.h"

qr_status_word qr_card_handle(qr_request *request);

#endif
