/* The board that the agent runs on, if it has more than port.h. */
#ifndef QRIG_BOARD_H
#define QRIG_BOARD_H

#include "qrig/agent.h"

extern const qr_board *qr_this_board;

#endif
